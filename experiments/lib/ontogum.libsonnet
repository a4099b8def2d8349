// OntoGUM on two cores: frozen RoBERTa under one BiLSTM layer. The mention loss is what makes a few epochs enough.
(import 'base.libsonnet') {
  sizes:: {
    layers: [256],
    sibling_layers: [128],
    antecedents: 30,
    nearest_antecedents: 100,
    training_siblings: 4,
    decoding_margin: 5,
    dropout: 0.2,
  },
  priors:: ['distance', 'same_last_word'],
  features+:: ['sentence_distance', 'same_text', 'same_last_word', 'overlap'],

  train_data_path: 'coref://ontogum/train',
  validation_data_path: 'coref://ontogum/dev',
  // Raw text comes with neither speakers nor genre.
  data_loader+: { window_words: 600, hide_speakers: 0.2, hide_genre: 0.5 },
  model+: {
    word_encoder: {
      transformer: {
        type: 'frozen',
        model_name: 'FacebookAI/roberta-base',
        space_first_word: false,
        layers: [6, 8, 10, 12],
        window_pieces: 512,
      },
      context_layer: { type: 'coref_highway_lstm', hidden_dim: 200, layers: 1, dropout: 0.2 },
      dropout: 0.3,
    },
    mention_detector+: { spans_per_word: 0.3, min_spans: 20, width_prior: true, projection_dim: 384 },
    mention_loss_weight: 1,
  },
  trainer+: {
    num_epochs: 10,
    grad_norm: 1,
    optimizer: { type: 'adamw', lr: 1e-3, weight_decay: 0.01 },
    learning_rate_scheduler: { type: 'linear_with_warmup', warmup_steps: 150 },
  },
}
