// `english-fast` cut to its first three layers, and trained on from its head and their LoRA.
local from_fast = { type: 'pretrained', weights_file_path: 'runs/english-fast-pronouns/best.th' };

(import '../english-fast-final.jsonnet') {
  data_loader+: { varied: 0.15, partial_labels+: { constructed: { per_batch: 3 } } },
  model+: {
    pretrained_file:: null,
    initializer: { regexes: [['^(?!word_encoder.transformer.encoder)|lora_', from_fast]] },
    word_encoder+: { transformer+: { config_overrides+: { num_hidden_layers: 3 }, layers: [1, 2, 3] } },
  },
  trainer+: { optimizer+: { lr: 6e-4, parameter_groups: [[['lora_'], { lr: 6e-4 }]] } },
}
