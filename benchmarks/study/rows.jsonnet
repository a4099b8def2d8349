// Every run of the study, as {"NAME.SEED": config}.
local setting = import 'setting.libsonnet';
local systems = import '../../experiments/lib/systems.libsonnet';

local necr = setting + systems.necr;
local gnncr = setting + systems.gnncr;
local without(key, config) = config { model+: { [key]: null } };
// The GNN alone, as in GNNCR's Figure 4 and Table 3.
local gnn(changes) = necr { model+: { refiner: gnncr.model.refiner + changes } };
local nearest(k) = setting + systems.lee2017 + { sizes+:: { nearest_antecedents: k } };
local best(k) = necr { sizes+:: { antecedents: k } };
local lee2018(order) = setting + systems.lee2018 + { model+: { refiner+: { order: order } } };

// The main rows train until dev levels off, and each run takes the best of these link thresholds.
local long = {
  sizes+:: { antecedents: 30 },
  trainer+: { num_epochs: 5 },
  link_thresholds: [0.5, 0, -0.5, -1, -1.5, -2, -2.5],
};
local main = {
  'main-distance': nearest(100) + long,
  'main-necr': necr + long,
  'main-gnncr': gnncr + long,
  'main-our-necr': necr + systems.selection + long,
  'main-our-gnncr': setting + systems.our_gnncr + long,
};

local beside_main = {
  'longer-our-necr': main['main-our-necr'] { trainer+: { num_epochs: 8 } },
  'taught-necr': main['main-necr'] {
    model+: {
      initializer: { regexes: [['antecedent_pruner.bilinear', { type: 'zero' }]] },
      objectives: { selection: { type: 'selection' } },
    },
  },
};

local two_epochs = {
  necr: necr,
  gnncr: gnncr,
  'without-gnn': without('refiner', gnncr),
  'without-second-order': gnn({}),
  lee2017: nearest(setting.sizes.nearest_antecedents),
  'order-2': lee2018(2),
  'order-3': lee2018(3),
  bilinear: without('antecedent_scorer', necr),
  'layers-2': gnn({ layers: 2 }),
  'layers-3': gnn({ layers: 3 }),
  'edges-uniform': gnn({ edges: 'uniform' }),
  'edges-hard': gnn({ edges: 'hard' }),
  'edges-top-3': gnn({ edges: 'top_k', top_k: 3 }),
  'forward-only': gnn({ forward_only: true }),
  'lambda-0.01': gnncr { model+: { sibling_loss_weight: 0.01 } },
  'lambda-1': gnncr { model+: { sibling_loss_weight: 1 } },
  'sum-of-arcs': gnncr { model+: { sibling_scorer: { type: 'sum_of_arcs' } } },
  'distance-20': nearest(20),
  'distance-5': nearest(5),
  'coarse-to-fine-100': best(100),
  'coarse-to-fine-5': best(5),
};

local seeded(rows, seeds) = {
  ['%s.%d' % [name, seed]]: rows[name] { seed:: seed }
  for name in std.objectFields(rows)
  for seed in seeds
};

seeded(main, [1, 2, 3]) + seeded(beside_main + two_epochs, [1])
