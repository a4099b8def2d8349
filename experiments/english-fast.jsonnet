// coref://english-fast: the paper's GNNCR on five layers of DistilRoBERTa with LoRA, with entity types.
// This is its last stage of training. `make models` first runs the earlier ones, in recipes/english-fast/.
// The shipped weights are a mean of this stage's and the one before's, with a syntax head that is trained on that mean.
local typed = import 'lib/typed.libsonnet';
local previous_stage = 'runs/english-fast-final/model.tar.gz';

(import 'gnncr-paper.jsonnet') {
  // Left out of a config that starts from other weights, as fine-tune.jsonnet does.
  local this_stage_only(settings) = if $.model.pretrained_file == previous_stage then settings else {},

  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: {
    pretrained_file: previous_stage,
    word_encoder: {
      transformer: {
        type: 'lora',
        model_name: 'distilbert/distilroberta-base',
        space_first_word: false,
        // The sixth layer serves the language model most. Without dropout, a CPU can use the fused attention kernel.
        config_overrides: { num_hidden_layers: 5, attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
        layers: [3, 4, 5],
        window_pieces: 320,
        rank: 32,
        alpha: 64,
        top_layers: null,
      },
      dropout: 0.1,
    },
    syntax_head: { type: 'biaffine' },
    mention_detector+: typed.model.mention_detector,
    antecedent_pruner+: { separate_speakers: true },
    decoder+: { link_threshold: -1 },
    entity_builder: { type: 'consistent' },
    temperature: 2.1,
    objectives: this_stage_only(typed.model.objectives),
  },

  train_data_path: {
    ontogum: 'coref://ontogum-typed/train-commercial',
    gap: 'coref://gap/train',
    constructed: 'runs/constructed.tsv',
  },
  data_loader+: this_stage_only({
    window_words: 700,
    varied: 0.15,
    variations: typed.data_loader.likelier_variations,
    // These follow other schemes, so they teach only whom a pronoun refers to.
    partial_labels: { gap: { per_batch: 10, weight: 2 }, constructed: { per_batch: 5 } },
  }),
  trainer+: {
    num_epochs: 2,
    optimizer+: { lr: 7e-4, parameter_groups: [[['lora_'], { lr: 5e-4 }]] }
                + this_stage_only({ lr: 2e-4, parameter_groups: [[['lora_'], { lr: 3e-4 }]] }),
    learning_rate_scheduler+: { warmup_steps: 40 },
  },
}
