(import '../lib/ontonotes.libsonnet').lee2017 + (import '../lib/systems.libsonnet').lee2017
