(import 'lib/ontogum.libsonnet') + (import 'lib/systems.libsonnet').gnncr
