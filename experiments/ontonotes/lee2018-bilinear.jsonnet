// Lee et al. (2018), section 4.2: the coarse score s_c in place of s_a.
(import '../lib/ontonotes.libsonnet').elmo + (import '../lib/systems.libsonnet').necr + {
  model+: { antecedent_scorer:: null },
}
