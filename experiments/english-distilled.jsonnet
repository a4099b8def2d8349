// The second of the three runs that make coref://english: one pass over the model-labelled text.
(import 'english.jsonnet') + (import 'lib/further.libsonnet').distilled + {
  data_loader+: {
    window_words: 1400,
    varied: 0.2,
    corpora: { model_labelled: { model_labelled: true, share: 0.334 } },
    partial_labels+: { gap+: { per_batch: 3 } },
  },
  model+: {
    pretrained_file: 'runs/english/model.tar.gz',
    word_encoder+: { transformer+: { cache_gb: 40, cache_in_int8: true } },
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 7e-4 } },
}
