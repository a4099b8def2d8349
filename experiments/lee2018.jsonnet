// Lee et al. (2018): coarse-to-fine pruning, and spans refined by their antecedents.
(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').lee2018
