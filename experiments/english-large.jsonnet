// coref://english-large: english's head on 20 frozen layers of RoBERTa-large, trained on in one run.
// `make models` first moves the head across, with recipes/transplant.py, and last trains the syntax head anew.
(import 'english.jsonnet') {
  start:: 'runs/english-large-start',
  seed:: super.seed + 1,  // or it would draw english's windows
  model+: {
    word_encoder+: {
      transformer+: {
        model_name: 'FacebookAI/roberta-large',
        config_overrides: { num_hidden_layers: 20 },  // the last four serve the language model most
        layers: [11, 14, 17, 20],
        window_pieces: 384,
      },
    },
    decoder+: { link_threshold: -1 },
    temperature: 1.4,
  },
  // Most of the time goes on encoding windows that are not yet in the cache, as a varied one never is.
  train_data_path+: { litbank:: null },
  data_loader+: $.this_run_only({
    varied: 0.03,
    corpora+: { ontogum+: { varied: 0.12 }, passages+: { per_batch: 6 } },
    partial_labels+: { litbank:: null, pronouns+: { per_batch: 1 }, constructed+: { per_batch: 6 } },
  }),
}
