(import '../lib/student.libsonnet') {
  model+: {
    word_encoder+: {
      transformer+: {
        model_name: 'sentence-transformers/all-MiniLM-L6-v2',
        config_overrides+: { num_hidden_layers: 6 },
        layers: [4, 5, 6],
      },
      word_case: true,
    },
  },
}
