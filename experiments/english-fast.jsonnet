// coref://english-fast: five layers of DistilRoBERTa with LoRA. Train english-fast-head.jsonnet first.
(import 'english-fast-head.jsonnet') + (import 'lib/lora.libsonnet')('english-fast', rank=32) + {
  train_data_path: (import 'lib/shipped.libsonnet').train_data_path,
  data_loader+: {
    partial_labels: { gap: { per_batch: 1, weight: 2 }, litbank: { per_batch: 1, window_words: 80, weight: 0.25 } },
  },
  trainer+: {
    num_epochs: 4,
    optimizer+: { lr: 7e-4, parameter_groups: [[['lora_'], { lr: 5e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 40 },
  },
}
