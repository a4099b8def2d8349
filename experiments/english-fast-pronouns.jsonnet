// The last of the six runs that make coref://english-fast, with more of GAP. What is shipped is its mean with the fifth.
(import 'english-fast-final.jsonnet') {
  data_loader+: { varied: 0.15, partial_labels+: { gap+: { per_batch: 10 }, constructed: { per_batch: 5 } } },
  model+: { pretrained_file: 'runs/english-fast-final/model.tar.gz', temperature: 2.1 },
  trainer+: { optimizer+: { lr: 2e-4 } },
}
