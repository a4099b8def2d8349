// Lee et al. (2018), Table 1: "+ hyperparameter tuning". The candidates are still the nearest spans.
(import '../lib/ontonotes.libsonnet').elmo + (import '../lib/systems.libsonnet').lee2017
