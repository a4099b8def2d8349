// Constructed sentences in place of the teachers' labels. experiments/english-fast.jsonnet comes next.
(import '4-distilled.jsonnet') {
  train_data_path+: { model_labelled:: null, constructed: 'runs/constructed.tsv' },
  data_loader+: { corpora:: null, partial_labels+: { gap+: { per_batch: 3 }, constructed: { per_batch: 8 } } },
  model+: { pretrained_file: 'runs/english-fast-distilled/model.tar.gz', syntax_head: { type: 'biaffine' } },
  trainer+: { num_epochs: 2, optimizer+: { lr: 3e-4, parameter_groups: [[['lora_'], { lr: 3e-4 }]] } },
}
