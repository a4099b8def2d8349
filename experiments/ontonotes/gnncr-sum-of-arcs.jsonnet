// Liu et al., section 4.3.2: s(i, j, k) = s(i, j) + s(k, j) + s(i, k).
(import '../lib/ontonotes.libsonnet').bert + (import '../lib/systems.libsonnet').gnncr + {
  model+: { sibling_scorer: { type: 'sum_of_arcs' } },
}
