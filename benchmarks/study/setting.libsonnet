// What every row of the study shares: the recipe of experiments/gnncr.jsonnet, smaller and shorter.
(import '../../experiments/lib/ontogum.libsonnet') {
  // The study's runs have a space before each window's first word.
  model+: { word_encoder+: { transformer+: { space_first_word:: null } } },
} + {
  sizes+:: { layers: [128], sibling_layers: [64], antecedents: 20, training_siblings: 3, dropout: 0.1 },
  data_loader+: { window_words: 400, hide_speakers: 0, hide_genre: 0 },
  model+: {
    word_encoder+: { context_layer+: { hidden_dim: 96, dropout: 0.1 }, dropout: 0.1 },
    mention_detector+: { max_width: 20, spans_per_word: 0.25, projection_dim: 128 },
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 3e-3 }, learning_rate_scheduler+: { warmup_steps: 100 } },
}
