// Full GNNCR on DistilRoBERTa with LoRA, trained only on text that allows commercial use.
(import 'gnncr.jsonnet') {
  features:: [feature for feature in super.features if feature != 'genre'],
  train_data_path: 'coref://ontogum/train-commercial',
  data_loader+: { window_words: 500 },
  model+: {
    word_encoder: {
      transformer: {
        type: 'lora',
        model_name: 'distilbert/distilroberta-base',
        rank: 32,
        alpha: 64,
        window_pieces: 320,
        // A short run needs none, and without it a CPU can use the fused attention kernel.
        config_overrides: { attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
      },
      dropout: 0.1,
    },
  },
  trainer+: {
    num_epochs: 4,
    optimizer+: { lr: 1e-3, parameter_groups: [[['lora_'], { lr: 5e-4 }]] },
    learning_rate_scheduler+: { warmup_steps: 60 },
  },
}
