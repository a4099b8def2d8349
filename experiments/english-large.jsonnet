// coref://english-large: the first of its three runs, and a teacher. A head on 20 frozen layers of RoBERTa-large.
(import 'lib/english.libsonnet') {
  // A varied window is not in the feature cache, and costs six times as much as one that is.
  data_loader+: { varied: 0.03, corpora: { ontogum: { varied: 0.07 } } },
  model+: {
    word_encoder+: {
      transformer: {
        type: 'frozen',
        model_name: 'FacebookAI/roberta-large',
        config_overrides: { num_hidden_layers: 20 },  // the last four serve the language model most
        layers: [11, 14, 17, 20],
        window_pieces: 384,
        cache_gb: 40,
        cache_in_int8: true,
      },
    },
    temperature: 1.2,
  },
  trainer+: { num_epochs: 8 },
}
