// The first run of coref://english, from nothing. experiments/english.jsonnet comes next, and adds the passages.
(import '../experiments/english.jsonnet') {
  start:: null,
  seed:: super.seed - 1,
  model+: { pretrained_file:: null, decoder+: { link_threshold: -1 }, temperature: 1.3 },
  train_data_path+: { passages:: null },
  data_loader+: { corpora+: { passages:: null }, partial_labels+: { constructed+: { per_batch: 10 } } },
  trainer+: {
    num_epochs: 9,
    optimizer+: { lr: 1e-3, parameter_groups: [[['syntax_head'], { lr: 3e-3, weight_decay: 0.1 }]] },
    learning_rate_scheduler+: { warmup_steps: 150 },
  },
}
