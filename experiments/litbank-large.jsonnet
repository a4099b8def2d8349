// `litbank.jsonnet` from coref://english-large, with its encoder and parts.
local large = (import 'english-large.jsonnet').model;

(import 'litbank.jsonnet') + (import 'lib/systems.libsonnet').our_gnncr + {
  sizes+:: { antecedents: 50 },
  data_loader+: { window_words: 1400 },
  model+: { pretrained_file: 'coref://english-large', word_encoder+: { transformer: large.word_encoder.transformer } },
  trainer+: { num_epochs: 14 },
}
