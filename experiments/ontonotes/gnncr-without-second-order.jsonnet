// Liu et al., Table 1: "-Second-order Decoding".
(import '../lib/ontonotes.libsonnet').bert + (import '../lib/systems.libsonnet').necr + {
  model+: { refiner: (import '../lib/systems.libsonnet').gnncr.model.refiner },
}
