// A head on frozen RoBERTa-base that learns from the corpora's own labels alone: a teacher, and the student's start.
local likelier = { occupations: 0.5, short: 0.5, unpunctuated: 0.25 };

(import 'lib/english.libsonnet') {
  data_loader+: {
    varied: 0.35,
    variations: [one { probability: std.get(likelier, one.type, one.probability) } for one in super.variations],
  },
  model+: { word_encoder+: { transformer+: { cache_gb: 40, cache_in_int8: true } } },
  trainer+: { num_epochs: 8 },
}
