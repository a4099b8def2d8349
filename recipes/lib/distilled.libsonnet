// Distillation, as a change to the stage before: the teachers' probabilities are mixed with gold.
// It also adds entity types, and text as people type it.
(import '../../experiments/lib/typed.libsonnet') {
  train_data_path+: { model_labelled: 'runs/teacher-labels.jsonl' },
  data_loader+: { variations: super.likelier_variations },
  trainer+: { learning_rate_scheduler+: { warmup_steps: 40 } },
}
