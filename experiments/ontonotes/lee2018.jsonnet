(import '../lib/ontonotes.libsonnet').elmo + (import '../lib/systems.libsonnet').lee2018
