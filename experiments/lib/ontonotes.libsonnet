// The papers' own settings, for OntoNotes and a GPU. The data and the vectors are yours to supply, by these variables:
//   ONTONOTES_TRAIN, ONTONOTES_DEV    CoNLL-2012 files, folders or globs
//   GLOVE                             glove.840B.300d.txt
//   TURIAN                            Turian's 50 dimensions (the settings lee2017 and lee2017_elmo)
//   GLOVE_HEADS                       GloVe's 300 dimensions from a window of 2 (elmo and bert)
//   ELMO_OPTIONS, ELMO_WEIGHTS        ELMo (lee2017_elmo and elmo)
local data = (import 'base.libsonnet') {
  train_data_path: std.extVar('ONTONOTES_TRAIN'),
  validation_data_path: std.extVar('ONTONOTES_DEV'),
};

local common = data {
  local setting = self,
  sizes:: {
    layers: [150, 150],
    sibling_layers: [150, 150],
    antecedents: 50,
    nearest_antecedents: 250,
    training_siblings: 10,
    decoding_margin: null,
    dropout: 0.2,
  },
  vectors:: { glove: { file: std.extVar('GLOVE'), dim: 300 } },

  dataset_reader+: {
    token_indexers: { characters: { type: 'characters', min_padding_length: 5 } } + {
      [name]: { type: 'single_id', namespace: name }
      for name in std.objectFields(setting.vectors)
    },
  },
  // Every word of each file, so that words unseen in training keep their vectors.
  vocabulary: {
    pretrained_files: { [name]: setting.vectors[name].file for name in std.objectFields(setting.vectors) },
    min_pretrained_embeddings: { [name]: -1 for name in std.objectFields(setting.vectors) },
  },
  data_loader+: { window_words: 900 },  // about 50 sentences
  model+: {
    word_encoder: {
      token_embedders: {
        characters: {
          type: 'character_encoding',
          embedding: { embedding_dim: 8, vocab_namespace: 'token_characters' },
          encoder: { type: 'cnn', embedding_dim: 8, num_filters: 50, ngram_filter_sizes: [3, 4, 5] },
        },
      } + {
        [name]: {
          type: 'coref_word_vectors',
          pretrained_file: setting.vectors[name].file,
          embedding_dim: setting.vectors[name].dim,
          vocab_namespace: name,
        }
        for name in std.objectFields(setting.vectors)
      },
      context_layer: { type: 'coref_highway_lstm', hidden_dim: 200, layers: 3, dropout: 0.4 },
      dropout: 0.5,
    },
    mention_detector+: { spans_per_word: 0.4 },
  },
  trainer+: { num_epochs: 130, patience: 10, grad_norm: 5, optimizer: { type: 'adam', lr: 1e-3 } },
};

// 0.999 every 100 steps, applied once an epoch of about 3,000.
local decay = { trainer+: { learning_rate_scheduler: { type: 'exponential', gamma: 0.97 } } };

local separateHeads(contextual) = {
  vectors+:: { glove_heads: { file: std.extVar('GLOVE_HEADS'), dim: 300 } },
  model+: {
    word_encoder+: { context_inputs: ['glove', 'characters', contextual], head_inputs: ['glove_heads', 'characters'] },
  },
};

local withElmo = {
  dataset_reader+: { token_indexers+: { elmo: { type: 'elmo_characters' } } },
  model+: {
    word_encoder+: {
      token_embedders+: {
        elmo: {
          type: 'elmo_token_embedder',
          options_file: std.extVar('ELMO_OPTIONS'),
          weight_file: std.extVar('ELMO_WEIGHTS'),
          dropout: 0,
        },
      },
    },
  },
};

{
  lee2017: common + decay + {
    vectors+:: { turian: { file: std.extVar('TURIAN'), dim: 50 } },
    model+: {
      word_encoder+: { context_layer+: { layers: 1, dropout: 0.2 } },
      mention_detector+: { max_width: 10 },
    },
  },

  // The same, with ELMo at the LSTM's input.
  lee2017_elmo: self.lee2017 + withElmo + {
    model+: { word_encoder+: { head_inputs: ['characters', 'glove', 'turian'] } },
  },

  // Lee et al.'s (2018), with ELMo and their "hyperparameter tuning".
  elmo: common + decay + separateHeads('elmo') + withElmo,

  // Kantor and Globerson's, which GNNCR takes over.
  bert: common + separateHeads('transformer') + {
    model+: {
      word_encoder+: {
        transformer: {
          type: 'frozen',
          model_name: 'google-bert/bert-large-cased',
          layers: [-4, -3, -2, -1],
          pooling: 'first',
          window_pieces: 512,
          cache_gb: 16,
        },
      },
    },
    trainer+: { moving_average: { type: 'exponential', decay: 0.9999 } },
  },

  // After Joshi et al.'s (2019) for BERT-base, which needs none of the vectors. Sentence distance stands in for their
  // segment distance, and spans are of words, not word pieces.
  whole_encoder: data + (import 'whole-encoder.libsonnet') + {
    encoder:: { model_name: 'google-bert/bert-base-cased', window_pieces: 128 },
    sizes:: common.sizes { layers: [3000], dropout: 0.3 },
    priors:: ['distance'],
    features+:: ['sentence_distance'],
    data_loader+: { window_words: 1200 },  // about 11 windows of the encoder
    model+: { mention_detector+: { spans_per_word: 0.4, width_prior: true } },
    trainer+: { learning_rate_scheduler+: { warmup_steps: 5600 } },  // a tenth of 20 passes over 2,802 documents
  },
}
