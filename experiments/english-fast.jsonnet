// coref://english-fast: english's head on five layers of DistilRoBERTa, which LoRA adapts to it in one run.
// `make models` first moves the head across, with recipes/transplant.py, and last trains the syntax head anew.
(import 'english.jsonnet') {
  start:: 'runs/english-fast-start',
  model+: {
    word_encoder+: {
      transformer: {
        type: 'lora',
        model_name: 'distilbert/distilroberta-base',
        space_first_word: false,
        // The sixth layer serves the language model most. Without dropout, a CPU can use the fused attention kernel.
        config_overrides: { num_hidden_layers: 5, attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
        layers: [3, 4, 5],
        window_pieces: 320,
        rank: 32,
        alpha: 64,
        top_layers: null,
      },
      dropout: 0.1,
    },
    decoder+: { link_threshold: -1 },
    temperature: 1.7,
  },
  // So the last epoch is kept. OntoGUM dev prefers the one before, which more often takes "she" for a man.
  validation_data_path: null,
  // Every word is encoded anew, so a batch has fewer of them, and varying a window costs nothing.
  data_loader+: $.this_run_only({
    varied: 0.2,
    corpora+: { ontogum+: { varied: 0.3 }, passages+: { per_batch: 8, varied: 0.1 } },
    partial_labels+: {
      gap+: { per_batch: 4 },
      litbank+: { window_words: 100 },
      pronouns+: { per_batch: 1, window_words: 200 },
      constructed+: { per_batch: 5 },
    },
  }),
  trainer+: {
    num_epochs: 3,
    optimizer+: { lr: 7e-4, parameter_groups: [[['lora_'], { lr: 5e-4 }]] }
                + $.this_run_only({ lr: 5e-4, parameter_groups: [[['lora_'], { lr: 7e-4 }]] }),
  },
}
