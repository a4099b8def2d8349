// A head on frozen RoBERTa-base that learns from text that coref://english-large labelled, beside the corpora's own labels.
// Each epoch takes the next tenth of that text. `make runs/taught/model.tar.gz` makes all that it needs.
(import 'untaught.jsonnet') {
  train_data_path+: { model_labelled: 'runs/teacher-labels.jsonl' },
  data_loader+: { corpora: { model_labelled: { model_labelled: true, share: 0.1 } } },
}
