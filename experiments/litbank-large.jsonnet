// `litbank.jsonnet` from coref://english-large, with its encoder.
local large = (import 'english-large.jsonnet').model;

(import 'litbank.jsonnet') {
  sizes+:: { antecedents: 50 },
  data_loader+: { window_words: 1400 },
  model+: { pretrained_file: 'coref://english-large', word_encoder+: { transformer: large.word_encoder.transformer } },
  trainer+: { num_epochs: 14 },
}
