// Entity types, and text as people would type it.
{
  variations:: [
    { type: 'occupations', probability: 0.5 },
    { type: 'genders', probability: 0.4 },
    { type: 'names', probability: 0.3 },
    { type: 'short', probability: 0.5 },
    { type: 'comma_splices', probability: 0.5 },
    { type: 'heading', probability: 0.1 },
    { type: 'unpunctuated', probability: 0.25 },
    { type: 'lower_case', probability: 0.07 },
    { type: 'upper_case', probability: 0.02 },
  ],
  model+: {
    mention_detector+: {
      entity_types: ['abstract', 'animal', 'event', 'object', 'organization', 'person', 'place', 'plant', 'substance', 'time'],
    },
    objectives: { kinds: { type: 'mention_kinds', weight: 0.5 }, heads: { type: 'mention_heads', weight: 0.2 } },
  },
}
