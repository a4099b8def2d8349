// coref://english: the paper's GNNCR on frozen RoBERTa-base under a BiLSTM, with entity types.
// This is its last stage of training. `make models` first runs the earlier ones, in recipes/english/.
// Three epochs are too few for the syntax head, which it then trains anew.
local typed = import 'lib/typed.libsonnet';
local previous_stage = 'runs/english-distilled/model.tar.gz';

(import 'gnncr-paper.jsonnet') {
  // Left out of a config that starts from other weights, as fine-tune.jsonnet does.
  local this_stage_only(settings) = if $.model.pretrained_file == previous_stage then settings else {},

  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    pretrained_file: previous_stage,
    word_encoder+: { transformer+: this_stage_only({ cache_gb: 40, cache_in_int8: true }) },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    decoder+: { link_threshold: -0.5 },
    entity_builder: { type: 'consistent' },
    temperature: 1.5,
    objectives: this_stage_only(typed.model.objectives),
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: this_stage_only({
    window_words: 700,
    varied: 0.2,
    variations: typed.data_loader.likelier_variations,
    // These follow other schemes, so they teach only whom a pronoun refers to.
    partial_labels: {
      gap: { per_batch: 3, weight: 2 },
      litbank: { per_batch: 1, window_words: 150, weight: 0.25 },
      constructed: { per_batch: 14 },
    },
  }),
  trainer+: {
    num_epochs: 3,
    optimizer+: this_stage_only({ lr: 5e-4 }),
    learning_rate_scheduler+: { warmup_steps: 40 },
  },
}
