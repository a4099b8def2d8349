// The four systems, as changes to a setting. A setting supplies the data, the word encoder, the sizes and the trainer.
{
  // First order, with the nearest spans as candidates.
  lee2017:: {
    local setting = self,
    model+: {
      antecedent_pruner: { type: 'distance', max_antecedents: setting.sizes.nearest_antecedents, priors: setting.priors },
    },
  },

  // First order, with coarse-to-fine pruning: GNNCR's baseline.
  necr:: {
    local setting = self,
    model+: {
      antecedent_pruner: {
        type: 'coarse_to_fine',
        max_antecedents: setting.sizes.antecedents,
        priors: setting.priors,
        dropout: setting.sizes.dropout,
      },
    },
  },

  lee2018:: self.necr {
    model+: { refiner: { type: 'attended_antecedents', order: 2 } },
  },

  gnncr:: self.necr {
    local setting = self,
    model+: {
      refiner: { type: 'gnn', layers: 1, edges: 'soft', forward_only: false },
      sibling_scorer: { type: 'feedforward', hidden_dims: setting.sizes.sibling_layers, gamma: 0.8, dropout: setting.sizes.dropout },
      sibling_loss_weight: 0.001,  // λ
      max_training_siblings: setting.sizes.training_siblings,
      decoder+: { type: 'second_order', start: 'eisner', margin: setting.sizes.decoding_margin },
    },
  },

  // Our changes to a system, which neither paper has.

  // The coarse score only chooses the candidates, and has a loss of its own.
  selection:: {
    model+: {
      antecedent_pruner+: {
        type: 'coarse_selection',
        selection_priors: ['distance', 'sentence_distance', 'same_text', 'same_last_word', 'speaker', 'overlap'],
      },
    },
  },

  // GNNCR with that pruner, with the scores before and after the GNN each trained and then averaged, and with sibling
  // scores that correct the greedy tree.
  our_gnncr:: self.gnncr + self.selection + {
    local setting = self,
    model+: {
      average_passes: true,
      sibling_scorer: { type: 'residual', hidden_dims: setting.sizes.sibling_layers, dropout: setting.sizes.dropout },
      sibling_loss_weight: 1,
      decoder+: { start: 'greedy' },
    },
  },
}
