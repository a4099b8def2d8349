// The control for `taught.jsonnet`: the same, without the model-labelled text.
(import 'lib/english.libsonnet') {
  data_loader+: { varied: 0.25 },
  model+: { word_encoder+: { transformer+: { cache_gb: 40, cache_in_int8: true } } },
}
