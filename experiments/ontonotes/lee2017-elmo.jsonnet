// Lee et al. (2018), Table 1: "+ ELMo".
(import '../lib/ontonotes.libsonnet').lee2017_elmo + (import '../lib/systems.libsonnet').lee2017
