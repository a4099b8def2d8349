// Seven tenths of the teachers' labels, once.
(import '3-model-labelled.jsonnet') + (import '../lib/distilled.libsonnet') + {
  train_data_path+: { litbank:: null },
  data_loader+: {
    batch_size: 1,
    window_words: 700,
    varied: 0.25,
    corpora: { model_labelled: { model_labelled: true, share: 0.7 } },
    partial_labels+: { litbank:: null },
  },
  model+: { pretrained_file: 'runs/english-fast-model-labelled/model.tar.gz' },
  trainer+: { num_epochs: 1, optimizer+: { lr: 5e-4, parameter_groups: [[['lora_'], { lr: 4e-4 }]] } },
}
