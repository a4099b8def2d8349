// The second teacher: a head on frozen RoBERTa-base that learns from the corpora's own labels alone.
(import 'lib/teacher.libsonnet') {
  data_loader+: { varied: 0.35, variations: super.likelier_variations },
  model+: { word_encoder+: { transformer+: { cache_gb: 40, cache_in_int8: true } } },
  trainer+: { num_epochs: 8 },
}
