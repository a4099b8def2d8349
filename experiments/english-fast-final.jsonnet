// The fifth of the six runs that make coref://english-fast: gold, and the constructed sentences.
(import 'english-fast-distilled.jsonnet') + (import 'lib/further.libsonnet').final + {
  data_loader+: { partial_labels+: { gap+: { per_batch: 3 }, constructed: { per_batch: 8 } } },
  model+: { pretrained_file: 'runs/english-fast-distilled/model.tar.gz' },
  trainer+: { num_epochs: 2, optimizer+: { lr: 3e-4, parameter_groups: [[['lora_'], { lr: 3e-4 }]] } },
}
