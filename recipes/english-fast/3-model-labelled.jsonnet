// Adds text that labeller.jsonnet's model labelled.
(import '2-lora.jsonnet') {
  train_data_path: {
    ontogum: 'coref://ontogum/train-commercial',
    gap: 'coref://gap/train',
    model_labelled: 'runs/model-labelled.jsonl',
  },
  data_loader+: { batch_size: 2, window_words: 600, partial_labels: { gap: { per_batch: 1, weight: 2 } } },
  model+: { pretrained_file: 'runs/english-fast-lora/model.tar.gz', temperature: 1.7 },
  trainer+: { num_epochs: 2 },
}
