// The first run of coref://english, from nothing. experiments/english.jsonnet comes next.
(import '../english-gold.jsonnet') {
  train_data_path+: { pronouns: 'runs/pronouns.jsonl', constructed: 'runs/constructed.tsv' },
  data_loader+: {
    varied: 0.1,
    corpora: { ontogum: { varied: 0.25 } },
    partial_labels+: {
      gap+: { per_batch: 6 },
      pronouns: { per_batch: 2, window_words: 250, exhaustive: true },
      constructed: { per_batch: 10 },
    },
  },
  model+: { syntax_head: { type: 'biaffine' }, temperature: 1.3 },
  trainer+: { num_epochs: 9, optimizer+: { parameter_groups: [[['syntax_head'], { lr: 3e-3, weight_decay: 0.1 }]] } },
}
