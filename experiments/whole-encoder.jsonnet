// gnncr.jsonnet for a GPU: all of RoBERTa-base is fine-tuned, in place of frozen features under a BiLSTM.
(import 'gnncr.jsonnet') + (import 'lib/whole-encoder.libsonnet') + {
  encoder:: { model_name: 'FacebookAI/roberta-base', space_first_word: false, window_pieces: 512 },
  data_loader+: { window_words: 1200 },
  trainer+: { learning_rate_scheduler+: { warmup_steps: 400 } },
}
