// Adds entity types to an experiment, and text as people would type it. All of its text allows commercial use.
// GAP and LitBank follow other schemes, so their own labels teach only whom a pronoun refers to.
{
  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
  },
  data_loader+: {
    partial_labels: { gap: { per_batch: 2, weight: 2 }, litbank: { per_batch: 1, window_words: 150, weight: 0.25 } },
    local variations = [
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
    local likelier = { occupations: 0.5, short: 0.5, unpunctuated: 0.25 },
    variations: variations,
    likelier_variations:: [one { probability: std.get(likelier, one.type, one.probability) } for one in variations],
  },
  model+: {
    mention_detector+: {
      entity_types: ['abstract', 'animal', 'event', 'object', 'organization', 'person', 'place', 'plant', 'substance', 'time'],
    },
    objectives: { kinds: { type: 'mention_kinds', weight: 0.5 }, heads: { type: 'mention_heads', weight: 0.2 } },
  },
}
