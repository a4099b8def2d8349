// Turns the run NAME-head, on a frozen encoder, into one that starts from its result and adds LoRA.
function(name, rank, top_layers=null) {
  model+: {
    pretrained_file: 'runs/%s-head/model.tar.gz' % name,
    word_encoder+: {
      transformer+: {
        type: 'lora',
        rank: rank,
        alpha: 2 * rank,
        top_layers: top_layers,
        // A short run needs none, and without it a CPU can use the fused attention kernel.
        config_overrides+: { attention_probs_dropout_prob: 0, hidden_dropout_prob: 0 },
      },
    },
  },
}
