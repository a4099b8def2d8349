// Adds LoRA to the encoder, and GAP and LitBank to the data.
(import '1-head.jsonnet') {
  train_data_path: (import '../../experiments/lib/shipped.libsonnet').train_data_path,
  data_loader+: {
    partial_labels: { gap: { per_batch: 1, weight: 2 }, litbank: { per_batch: 1, window_words: 80, weight: 0.25 } },
  },
  model+: {
    pretrained_file: 'runs/english-fast-head/model.tar.gz',
    word_encoder+: {
      transformer+: {
        type: 'lora',
        rank: 32,
        alpha: 64,
        top_layers: null,
        // A short run needs none, and without it a CPU can use the fused attention kernel.
        config_overrides+: { attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
      },
    },
    decoder+: { link_threshold: -1 },
  },
  trainer+: {
    num_epochs: 4,
    optimizer+: { lr: 7e-4, parameter_groups: [[['lora_'], { lr: 5e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 40 },
  },
}
