// coref://english: the last of its three runs. `make runs/english-final/model.tar.gz` makes all that it needs.
(import 'english-distilled.jsonnet') + (import 'lib/further.libsonnet').final + {
  data_loader+: { window_words: 700, partial_labels+: { constructed: { per_batch: 14 } } },
  model+: { pretrained_file: 'runs/english-distilled/model.tar.gz' },
  trainer+: { num_epochs: 3, optimizer+: { lr: 5e-4 } },
}
