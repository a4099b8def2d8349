// First order, with coarse-to-fine pruning: GNNCR's baseline.
(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').necr
