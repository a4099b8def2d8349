// A head on frozen RoBERTa under a BiLSTM, which labels LitBank and GAP for the third stage.
(import '../../experiments/lib/shipped.libsonnet') { model+: { decoder+: { link_threshold: -0.5 }, temperature: 1.5 } }
