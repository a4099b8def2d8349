// `english-fast`'s head on a smaller encoder, in one run: three tenths of the model-labelled text, mixed with gold.
(import '../english-fast-distilled.jsonnet') {
  data_loader+: {
    window_words: 400,
    corpora+: { model_labelled+: { share: 0.3 } },
    partial_labels+: { gap+: { per_batch: 1 } },
  },
  model+: { pretrained_file:: null },
  trainer+: { optimizer+: { lr: 1.2e-3, parameter_groups: [[['lora_'], { lr: 8e-4 }]] } },
}
