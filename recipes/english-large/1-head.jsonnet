// A head on 20 frozen layers of RoBERTa-large. It is also the first teacher.
(import '../lib/teacher.libsonnet') {
  // A varied window is not in the feature cache, and costs six times as much as one that is.
  data_loader+: { varied: 0.03, corpora: { ontogum: { varied: 0.07 } } },
  model+: {
    word_encoder: (import '../../experiments/english-large.jsonnet').model.word_encoder,
    temperature: 1.2,
  },
  trainer+: { num_epochs: 8 },
}
