// Lee et al. (2018), Table 1: "+ coarse-to-fine inference".
(import '../lib/ontonotes.libsonnet').elmo + (import '../lib/systems.libsonnet').necr
