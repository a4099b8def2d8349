// coref://english-large: the last of its three runs, with more varied text and more of GAP.
(import 'english-large-final.jsonnet') {
  seed:: 14,  // or it would draw the same windows as the run before
  data_loader+: {
    varied: 0.1,
    corpora: { ontogum: { varied: 0.3 } },
    partial_labels+: { gap+: { per_batch: 8 }, constructed: { per_batch: 6 } },
  },
  model+: { pretrained_file: 'runs/english-large-final/model.tar.gz', temperature: 1.9 },
  trainer+: { num_epochs: 2, optimizer+: { lr: 5e-4 } },
}
