// The last two runs of a shipped English model, as changes to the run before.
local likelier = { occupations: 0.5, short: 0.5, unpunctuated: 0.25 };

{
  // Entity types, text as people type it, and the teachers' probabilities, mixed with gold.
  distilled: (import 'typed.libsonnet') {
    train_data_path+: { model_labelled: 'runs/teacher-labels.jsonl' },
    data_loader+: {
      variations: [one { probability: std.get(likelier, one.type, one.probability) } for one in super.variations],
    },
    trainer+: { learning_rate_scheduler+: { warmup_steps: 40 } },
  },

  // Gold, and the constructed sentences.
  final: {
    train_data_path+: { model_labelled:: null, constructed: 'runs/constructed.tsv' },
    data_loader+: { corpora:: null },
  },
}
