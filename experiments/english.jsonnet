// coref://english: GNNCR with our departures, on frozen RoBERTa-base under a BiLSTM, with types and a syntax head.
// This is the second of its two runs. `make models` first runs recipes/english/1-head.jsonnet.
local typed = import 'lib/typed.libsonnet';
local first_run = 'runs/english-head/model.tar.gz';

(import 'gnncr.jsonnet') {
  // Left out of a config that starts from other weights, as fine-tune.jsonnet does.
  local recipe_only(settings) = if std.member([first_run, null], $.model.pretrained_file) then settings else {},

  seed:: 14,  // or it would draw the same windows as the first run
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    pretrained_file: first_run,
    word_encoder+: { transformer+: recipe_only({ cache_gb: 40, cache_in_int8: true }) },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    entity_builder: { type: 'consistent' },
    decoder+: { link_threshold: -0.5 },
    temperature: 1.3,
    objectives: recipe_only(typed.model.objectives),
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
    pronouns: 'runs/pronouns.jsonl',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: recipe_only({
    window_words: 600,
    // A varied window is not in the feature cache, so it costs several times as much as one that is.
    varied: 0.08,
    corpora: { ontogum: { varied: 0.15 } },
    variations: typed.data_loader.likelier_variations,
    // These follow other schemes, so they teach only whom a pronoun refers to.
    partial_labels: {
      gap: { per_batch: 7, weight: 2 },
      litbank: { per_batch: 1, window_words: 150, weight: 0.25 },
      pronouns: { per_batch: 2, window_words: 250, exhaustive: true },
      constructed: { per_batch: 12 },
    },
  }),
  trainer+: {
    num_epochs: 1,
    optimizer+: recipe_only({ lr: 5e-4 }),
    learning_rate_scheduler+: { warmup_steps: 20 },
  },
}
