// Every run of the study, as {"NAME.SEED": config}.
local setting = import 'setting.libsonnet';
local systems = import '../lib/systems.libsonnet';

local necr = setting + systems.necr;
local gnncr = setting + systems.gnncr;
local without(key, config) = config { model+: { [key]: null } };
// The GNN alone, as in GNNCR's Figure 4 and Table 3.
local gnn(changes) = necr { model+: { refiner: gnncr.model.refiner + changes } };
local nearest(k) = setting + systems.lee2017 + { sizes+:: { nearest_antecedents: k } };
local best(k) = necr { sizes+:: { antecedents: k } };
local lee2018(order) = setting + systems.lee2018 + { model+: { refiner+: { order: order } } };

local three_seeds = {
  necr: necr,
  gnncr: gnncr,
  'without-gnn': without('refiner', gnncr),
  'without-second-order': gnn({}),
};

local one_seed = {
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

seeded(three_seeds, [1, 2, 3]) + seeded(one_seed, [1])
