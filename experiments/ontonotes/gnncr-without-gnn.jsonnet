// Liu et al., Table 1: "-GNN".
(import '../lib/ontonotes.libsonnet').bert + (import '../lib/systems.libsonnet').gnncr + {
  model+: { refiner:: null },
}
