// Lee et al.'s (2018) model over a fine-tuned BERT-base, after Joshi et al. (2019). It needs a GPU.
(import '../lib/ontonotes.libsonnet').whole_encoder + (import '../lib/systems.libsonnet').lee2018
