// Fine-tunes a shipped model on your own JSON lines. Copy this file anywhere, and change the paths.
local shipped = 'english-fast';

{ english: import 'english.jsonnet', 'english-fast': import 'english-fast.jsonnet' }[shipped] {
  train_data_path: 'train.jsonl',
  validation_data_path: 'dev.jsonl',
  data_loader+: { batch_size: 1, partial_labels: {} },
  model+: {
    pretrained_file: 'coref://' + shipped,
    singleton_threshold: null,  // 0.5 if your data marks singletons
  },
  trainer+: { num_epochs: 5, learning_rate_scheduler+: { warmup_steps: 2 } },
}
