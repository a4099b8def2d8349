// Our GNNCR with entity types, trained only on text that allows commercial use, some of it as people would type it.
// GAP and LitBank follow other schemes, so their own labels teach only whom a pronoun refers to.
(import '../gnncr.jsonnet') {
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
  },
  data_loader+: {
    partial_labels: { gap: { per_batch: 2, weight: 2 }, litbank: { per_batch: 1, window_words: 150, weight: 0.25 } },
    variations: [
      { type: 'occupations', probability: 0.3 },
      { type: 'genders', probability: 0.4 },
      { type: 'names', probability: 0.3 },
      { type: 'short', probability: 0.7 },
      { type: 'comma_splices', probability: 0.5 },
      { type: 'heading', probability: 0.1 },
      { type: 'unpunctuated', probability: 0.15 },
      { type: 'lower_case', probability: 0.07 },
      { type: 'upper_case', probability: 0.02 },
    ],
  },
  model+: {
    mention_detector+: {
      entity_types: ['abstract', 'animal', 'event', 'object', 'organization', 'person', 'place', 'plant', 'substance', 'time'],
    },
    antecedent_pruner+: { separate_speakers: true },
    objectives: { kinds: { type: 'mention_kinds', weight: 0.5 }, heads: { type: 'mention_heads', weight: 0.2 } },
    entity_builder: { type: 'consistent' },
  },
}
