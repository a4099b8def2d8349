(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').lee2018
