// GNNCR on LitBank's fold 0, in its own scheme, with singletons. Train litbank-head.jsonnet first.
(import 'litbank-head.jsonnet') + (import 'lib/lora.libsonnet')('litbank', rank=32, top_layers=6) + {
  model+: { word_encoder+: { dropout: 0.2 } },
  trainer+: {
    num_epochs: 1,
    optimizer+: { lr: 3e-4, parameter_groups: [[['lora_'], { lr: 7e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 15 },
  },
}
