// Our GNNCR on frozen XLM-R, in CorefUD's scheme: with singletons and heads, and chosen by head match.
// No feature uses a word list, so it treats a language that it has never seen like the others.
local any_language(features) = [
  if feature == 'same_text' then { type: 'same_text', any_language: true } else feature
  for feature in features
  if feature != 'genre'
];

(import '../gnncr.jsonnet') {
  features:: any_language(super.features),
  dataset_reader+: { empty_nodes: true },
  model+: {
    word_encoder+: {
      transformer+: {
        model_name: 'FacebookAI/xlm-roberta-base',
        space_first_word:: null,  // SentencePiece marks every word's start
        config_overrides: { num_hidden_layers: 10 },  // the last two serve the language model most
        layers: [4, 6, 8, 10],
        window_pieces: 384,
        cache_gb: 40,
        cache_in_int8: true,
      },
    },
    mention_detector+: { spans_per_word: 0.4, projection_dim: 320 },
    antecedent_pruner+: { selection_priors: any_language(super.selection_priors) },
    objectives: { heads: { type: 'mention_heads', weight: 0.5 } },
    singleton_threshold: 0.5,
    validation_match: 'head',
  },
  trainer+: { validation_metric: '+head_conll_f1' },
}
