// The long run, from nothing. experiments/english.jsonnet comes next.
(import '../../experiments/english.jsonnet') {
  seed:: 13,
  model+: { pretrained_file: null, decoder+: { link_threshold: -1 } },
  data_loader+: {
    varied: 0.1,
    corpora: { ontogum: { varied: 0.25 } },
    partial_labels+: { gap+: { per_batch: 5 }, constructed+: { per_batch: 7 } },
  },
  trainer+: {
    num_epochs: 8,
    optimizer+: { lr: 1e-3, parameter_groups: [[['syntax_head'], { lr: 3e-3, weight_decay: 0.1 }]] },
    learning_rate_scheduler+: { warmup_steps: 150 },
  },
}
