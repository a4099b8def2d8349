// GNNCR on LitBank's fold 0, in its own scheme, with singletons, starting from coref://english.
// The documents are long, so windows and K are larger.
(import 'lib/shipped.libsonnet') + (import 'lib/systems.libsonnet').our_gnncr + {
  sizes+:: { antecedents: 40 },
  train_data_path: 'coref://litbank/0/train',
  validation_data_path: 'coref://litbank/0/dev',
  data_loader+: { window_words: 1100, partial_labels: {} },
  model+: {
    pretrained_file: 'coref://english',
    mention_detector+: { spans_per_word: 0.2 },
    singleton_threshold: 0.5,
    entity_builder:: null,  // the papers' connected components
  },
  trainer+: { num_epochs: 6, learning_rate_scheduler+: { warmup_steps: 30 } },
}
