// Where `english-fast` and litbank.jsonnet start from: the paper's GNNCR, on text that allows commercial use.
// GAP and LitBank follow other schemes, so they teach only whom a pronoun refers to.
(import '../gnncr-paper.jsonnet') {
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  train_data_path: {
    ontogum: 'coref://ontogum/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train',
  },
  data_loader+: {
    partial_labels: { gap: { per_batch: 3, weight: 2 }, litbank: { per_batch: 1, window_words: 250, weight: 0.25 } },
  },
  model+: { antecedent_pruner+: { separate_speakers: true }, entity_builder: { type: 'consistent' } },
  trainer+: { num_epochs: 12 },
}
