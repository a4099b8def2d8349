// The first of litbank.jsonnet's two runs: a head on frozen RoBERTa. The documents are long, so windows and K are larger.
(import 'gnncr.jsonnet') {
  sizes+:: { antecedents: 40 },
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre' && feature != 'speaker'] + ['speech_roles'],
  train_data_path: 'coref://litbank/0/train',
  validation_data_path: 'coref://litbank/0/dev',
  data_loader+: { window_words: 1100 },
  model+: { mention_detector+: { spans_per_word: 0.2 }, singleton_threshold: 0.5 },
  trainer+: { num_epochs: 12, optimizer+: { lr: 1.5e-3 }, learning_rate_scheduler+: { warmup_steps: 100 } },
}
