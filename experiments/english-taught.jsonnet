// The second run, which also learns from the teachers' probabilities for a million words.
// `make runs/english-taught/model.tar.gz` makes all that it needs.
(import 'english-control.jsonnet') {
  train_data_path+: { model_labelled: 'runs/teacher-labels.jsonl' },
  data_loader+: { corpora: { model_labelled: { model_labelled: true, share: 0.334 } } },  // each passage once in all
}
