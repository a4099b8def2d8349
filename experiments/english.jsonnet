// The first of the three runs that make coref://english: frozen RoBERTa under a BiLSTM.
(import 'lib/shipped.libsonnet') { model+: { decoder+: { link_threshold: -0.5 }, temperature: 1.5 } }
