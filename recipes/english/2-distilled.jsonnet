// One pass over the teachers' labels. experiments/english.jsonnet comes next.
(import '1-head.jsonnet') + (import '../lib/distilled.libsonnet') + {
  data_loader+: {
    window_words: 1400,
    varied: 0.2,
    corpora: { model_labelled: { model_labelled: true, share: 0.334 } },
    partial_labels+: { gap+: { per_batch: 3 } },
  },
  model+: {
    pretrained_file: 'runs/english-head/model.tar.gz',
    word_encoder+: { transformer+: { cache_gb: 40, cache_in_int8: true } },
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 7e-4 } },
}
