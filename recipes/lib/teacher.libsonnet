// What the two teachers share: our GNNCR with entity types, for raw English text.
(import '../../experiments/gnncr.jsonnet') + (import '../../experiments/lib/typed.libsonnet') + {
  priors+:: ['speech_roles'],
  features:: [feature for feature in super.features if feature != 'genre'] + ['speech_roles'],
  model+: { antecedent_pruner+: { separate_speakers: true }, entity_builder: { type: 'consistent' } },
}
