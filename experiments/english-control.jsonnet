// `english-taught.jsonnet` without the model-labelled text.
(import 'english-gold.jsonnet') {
  data_loader+: { window_words: 1400, varied: 0.2 },
  model+: { pretrained_file: 'runs/english-gold/model.tar.gz' },
  trainer+: { num_epochs: 3, optimizer+: { lr: 7e-4 } },
}
