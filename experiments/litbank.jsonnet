// GNNCR on LitBank's fold 0, in its own scheme, with singletons, starting from coref://english.
// The documents are long, so windows and K are larger.
(import 'gnncr.jsonnet') {
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  sizes+:: { antecedents: 40 },
  train_data_path: 'coref://litbank/0/train',
  validation_data_path: 'coref://litbank/0/dev',
  data_loader+: { window_words: 1100, partial_labels: {} },
  model+: {
    pretrained_file: 'coref://english',
    mention_detector+: { spans_per_word: 0.2 },
    decoder+: { link_threshold: 0 },
    singleton_threshold: 0.5,
  },
  trainer+: { num_epochs: 6, learning_rate_scheduler+: { warmup_steps: 30 } },
}
