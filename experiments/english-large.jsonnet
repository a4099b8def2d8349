// coref://english-large: GNNCR with our departures, on 20 frozen layers of RoBERTa-large, with entity types.
// This is its last stage of training. `make models` first runs the earlier ones, in recipes/english-large/.
// Two epochs are too few for the syntax head, which it then trains anew.
local typed = import 'lib/typed.libsonnet';

(import 'gnncr.jsonnet') {
  seed:: 14,  // or it would draw the same windows as the stage before
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    pretrained_file: 'runs/english-large-final/model.tar.gz',
    word_encoder+: {
      transformer: {
        type: 'frozen',
        model_name: 'FacebookAI/roberta-large',
        space_first_word: false,
        config_overrides: { num_hidden_layers: 20 },  // the last four serve the language model most
        layers: [11, 14, 17, 20],
        window_pieces: 384,
        cache_gb: 40,
        cache_in_int8: true,
      },
    },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    entity_builder: { type: 'consistent' },
    temperature: 1.9,
    objectives: typed.model.objectives,
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: {
    window_words: 700,
    varied: 0.1,
    corpora: { ontogum: { varied: 0.3 } },
    variations: typed.data_loader.likelier_variations,
    // These follow other schemes, so they teach only whom a pronoun refers to.
    partial_labels: {
      gap: { per_batch: 8, weight: 2 },
      litbank: { per_batch: 1, window_words: 150, weight: 0.25 },
      constructed: { per_batch: 6 },
    },
  },
  trainer+: { num_epochs: 2, optimizer+: { lr: 5e-4 }, learning_rate_scheduler+: { warmup_steps: 40 } },
}
