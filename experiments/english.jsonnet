// coref://english: GNNCR with our departures, on frozen RoBERTa-base under a BiLSTM, with entity types and a syntax head.
// This one run is all of its training. `make models` first writes the two files that it reads from runs/.
local typed = import 'lib/typed.libsonnet';

(import 'gnncr.jsonnet') {
  // Left out of a config that starts from other weights, as fine-tune.jsonnet does.
  local from_scratch_only(settings) = if std.get($.model, 'pretrained_file') == null then settings else {},

  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    word_encoder+: { transformer+: from_scratch_only({ cache_gb: 40, cache_in_int8: true }) },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    entity_builder: { type: 'consistent' },
    temperature: 1.5,
    objectives: from_scratch_only(typed.model.objectives),
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    litbank: 'coref://litbank/0/train-other-novels',
    pronouns: 'runs/pronouns.jsonl',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: from_scratch_only({
    window_words: 600,
    // A varied window is not in the feature cache, so it costs several times as much as one that is.
    varied: 0.1,
    corpora: { ontogum: { varied: 0.25 } },
    variations: typed.data_loader.likelier_variations,
    // These follow other schemes, so they teach only whom a pronoun refers to.
    partial_labels: {
      gap: { per_batch: 5, weight: 2 },
      litbank: { per_batch: 1, window_words: 150, weight: 0.25 },
      pronouns: { per_batch: 2, window_words: 250, exhaustive: true },
      constructed: { per_batch: 7 },
    },
  }),
  trainer+: { num_epochs: 8, optimizer+: { parameter_groups: [[['syntax_head'], { lr: 3e-3, weight_decay: 0.1 }]] } },
}
