// coref://english: RoBERTa with LoRA on its upper half. Train english-head.jsonnet first.
(import 'english-head.jsonnet') + (import 'lib/lora.libsonnet')('english', rank=32, top_layers=6) + {
  data_loader+: {
    window_words: 450,
    partial_labels: { gap: { per_batch: 1, weight: 3 }, litbank: { per_batch: 1, window_words: 60, weight: 0.25 } },
  },
  model+: { word_encoder+: { dropout: 0.2 } },
  trainer+: {
    num_epochs: 1,
    optimizer+: { lr: 2e-4, parameter_groups: [[['lora_'], { lr: 5e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 25 },
  },
}
