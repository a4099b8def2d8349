// coref://english: GNNCR with our departures, on frozen RoBERTa-base under a BiLSTM, with entity types.
// This is the second of its two runs, which adds the written passages. The first is recipes/english-head.jsonnet.
// `make models` runs both, and then trains the syntax head anew, which gains it most of a point.
local typed = import 'lib/typed.libsonnet';

(import 'gnncr.jsonnet') {
  start:: 'runs/english-head/model.tar.gz',
  // Left out of a config that starts from other weights, as fine-tune.jsonnet does.
  this_run_only(settings):: if $.model.pretrained_file == $.start then settings else {},

  // With the first run's seed, it would draw the same windows.
  seed:: super.seed + if $.model.pretrained_file == $.start then 1 else 0,
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    pretrained_file: $.start,
    word_encoder+: { transformer+: $.this_run_only({ cache_gb: 40, cache_in_int8: true }) },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    decoder+: { link_threshold: 0 },
    entity_builder: { type: 'consistent' },
    temperature: 1.6,
    objectives: $.this_run_only(typed.model.objectives),
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    passages: 'runs/passages.jsonl',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
    pronouns: 'runs/pronouns.jsonl',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: $.this_run_only({
    varied: 0.1,
    variations: typed.variations,
    corpora: { ontogum: { varied: 0.25 }, passages: { per_batch: 24, varied: 0.03 } },
    // These follow other schemes, or label only pronouns, so they teach only whom a pronoun refers to.
    partial_labels: {
      gap: { per_batch: 6, weight: 2 },
      litbank: { per_batch: 1, window_words: 150, weight: 0.25 },
      pronouns: { per_batch: 2, window_words: 250, exhaustive: true },
      constructed: { per_batch: 12 },
    },
  }),
  trainer+: {
    num_epochs: 3,
    optimizer+: $.this_run_only({ lr: 6e-4, parameter_groups: [[['syntax_head'], { lr: 2e-3, weight_decay: 0.1 }]] }),
    learning_rate_scheduler+: { warmup_steps: 40 },
  },
}
