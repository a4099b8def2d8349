// Lee et al. (2017): first order, with the nearest spans as candidates.
(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').lee2017
