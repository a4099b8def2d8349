// A head on five frozen layers of DistilRoBERTa, on OntoGUM alone.
(import '../../experiments/lib/shipped.libsonnet') {
  train_data_path: super.train_data_path.ontogum,
  data_loader+: { window_words: 500, partial_labels: {} },
  model+: {
    word_encoder: {
      transformer: {
        type: 'frozen',
        model_name: 'distilbert/distilroberta-base',
        space_first_word: false,
        config_overrides: { num_hidden_layers: 5 },  // the sixth serves the language model most
        layers: [3, 4, 5],
        window_pieces: 320,
      },
      dropout: 0.1,
    },
  },
  trainer+: { num_epochs: 3, optimizer+: { lr: 1.5e-3 } },
}
