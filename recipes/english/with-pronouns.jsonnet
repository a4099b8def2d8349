// coref://english, trained on with the model-labelled pronouns. `without-pronouns.jsonnet` is its control.
(import 'without-pronouns.jsonnet') {
  train_data_path+: { pronouns: 'runs/pronouns.jsonl' },
  data_loader+: { partial_labels+: { pronouns: { per_batch: 2, window_words: 350, weight: 2, exhaustive: true } } },
}
