// coref://english: frozen RoBERTa under a BiLSTM. An epoch of LoRA after this gained nothing on dev.
(import 'lib/shipped.libsonnet') { model+: { decoder+: { link_threshold: -0.5 } } }
