// Changes a setting to fine-tune every weight of its transformer, with no LSTM above it. It needs a GPU.
// The rates and the schedule are those of Joshi et al. (2019), except that the task's rate warms up too.
{
  local setting = self,
  encoder:: error 'give the encoder a model_name and window_pieces',

  model+: { word_encoder: { transformer: { type: 'fine_tuned' } + setting.encoder, dropout: 0 } },
  trainer+: {
    num_epochs: 20,
    grad_norm: 1,
    optimizer: {
      type: 'adamw',
      lr: 2e-4,
      weight_decay: 0,
      parameter_groups: [[['transformer\\.encoder'], { lr: 1e-5, eps: 1e-6, weight_decay: 0.01 }]],
    },
    learning_rate_scheduler+: { type: 'linear_with_warmup' },
  },
}
