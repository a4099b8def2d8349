// What every setting shares. Fields with `::` are not config keys: they are the knobs that the rest is built from.
{
  seed:: 13,
  sizes:: error 'a setting must give sizes',
  priors:: [],
  features:: ['distance', 'speaker', 'genre'],

  random_seed: $.seed,
  numpy_seed: $.seed,
  pytorch_seed: $.seed,
  dataset_reader: { type: 'coref_ext' },
  datasets_for_vocab_creation: ['train'],
  data_loader: { type: 'coref_ext', batch_size: 1, shuffle: true, seed: $.seed },
  validation_data_loader: { type: 'coref_ext', batch_size: 8 },
  model: {
    type: 'coref_ext',
    precision: 'auto',
    mention_detector: { hidden_dims: $.sizes.layers, max_width: 30, dropout: $.sizes.dropout },
    antecedent_scorer: { hidden_dims: $.sizes.layers, features: $.features, dropout: $.sizes.dropout },
    decoder: { type: 'greedy', link_threshold: 0 },
    blocks: { block_words: 4096, max_document_words: 250000 },
  },
  trainer: {
    validation_metric: '+conll_f1',
    run_confidence_checks: false,
    checkpointer: { type: 'coref_ext', keep_most_recent_by_count: 1 },
  },
}
