// The last two runs of a shipped English model, as changes to the run before.
{
  // Entity types, text as people type it, and the teachers' probabilities, mixed with gold.
  distilled: (import 'typed.libsonnet') {
    train_data_path+: { model_labelled: 'runs/teacher-labels.jsonl' },
    data_loader+: { variations: super.likelier_variations },
    trainer+: { learning_rate_scheduler+: { warmup_steps: 40 } },
  },

  // Gold, and the constructed sentences.
  final: {
    train_data_path+: { model_labelled:: null, constructed: 'runs/constructed.tsv' },
    data_loader+: { corpora:: null },
  },
}
