// coref://english, trained on for two more epochs of its last stage: the control of `with-pronouns.jsonnet`.
local last_stage = import '../../experiments/english.jsonnet';

last_stage {
  local this = self,
  data_loader: last_stage.data_loader { seed: this.seed },
  model: last_stage.model { pretrained_file: 'coref://english' },
  trainer: last_stage.trainer { num_epochs: 2 },
  seed:: 14,  // or it would draw the same windows again
}
