// More of GAP, and the constructed sentences. experiments/english-large.jsonnet comes next.
(import '1-head.jsonnet') {
  train_data_path+: { constructed: 'runs/constructed.tsv' },
  data_loader+: {
    window_words: 700,
    variations: super.likelier_variations,
    partial_labels+: { gap+: { per_batch: 6 }, constructed: { per_batch: 10 } },
  },
  model+: { pretrained_file: 'runs/english-large-head/model.tar.gz' },
  trainer+: { num_epochs: 4, optimizer+: { lr: 6e-4 }, learning_rate_scheduler+: { warmup_steps: 40 } },
}
