(import '../lib/ontonotes.libsonnet').bert + (import '../lib/systems.libsonnet').necr
