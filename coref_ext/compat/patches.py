"""Every patch that AllenNLP needs, by the module that it changes. `coref_ext.import_hook` applies them."""

# The packages that a module imports only when it uses them.
DEFERRED_IMPORTS = {
    # These may be absent.
    "allennlp.data.image_loader": {"torchvision"},
    "allennlp.modules.vision.grid_embedder": {"torchvision"},
    "allennlp.modules.vision.region_detector": {"torchvision"},
    "allennlp.nn.checkpoint.fairscale_checkpoint_wrapper": {"fairscale"},
    "allennlp.nn.parallel.fairscale_fsdp_accelerator": {"fairscale"},
    # These have dropped names that the module imports.
    "allennlp.common.push_to_hf": {"huggingface_hub"},
    "allennlp.training.optimizers": {"transformers"},
    # These are slow to import, and most runs need few of them.
    "allennlp": {"spacy", "transformers"},
    "allennlp.common.cached_transformers": {"transformers"},
    "allennlp.common.file_utils": {"cached_path"},
    "allennlp.common.util": {"spacy"},
    "allennlp.data.data_loaders.data_collator": {"transformers"},
    "allennlp.data.fields.text_field": {"spacy"},
    "allennlp.data.token_indexers.spacy_indexer": {"spacy"},
    "allennlp.data.tokenizers.pretrained_transformer_tokenizer": {"transformers"},
    "allennlp.data.tokenizers.sentence_splitter": {"spacy"},
    "allennlp.data.tokenizers.spacy_tokenizer": {"spacy"},
    "allennlp.data.vocabulary": {"transformers"},
    "allennlp.fairness.bias_direction": {"sklearn"},
    "allennlp.fairness.bias_mitigators": {"scipy", "sklearn"},
    "allennlp.fairness.fairness_metrics": {"scipy"},
    "allennlp.modules.token_embedders.pretrained_transformer_embedder": {"transformers"},
    "allennlp.modules.transformer.activation_layer": {"transformers"},
    "allennlp.training.callbacks.tensorboard": {"tensorboardX"},
    "allennlp.training.learning_rate_schedulers.learning_rate_scheduler": {"transformers"},
    "allennlp.training.metrics.auc": {"sklearn"},
    "allennlp.training.metrics.evalb_bracketing_scorer": {"nltk"},
    "allennlp.training.metrics.spearman_correlation": {"scipy"},
    "allennlp_models.common.ontonotes": {"nltk"},
    "allennlp_models.coref.metrics.conll_coref_scores": {"scipy"},
    "allennlp_models.coref.predictors.coref": {"spacy"},
}

# The functions that are given a module once it has run, by their paths from `coref_ext`.
AFTER_IMPORT = {
    "allennlp": ["compat:check_version"],
    "allennlp.commands.push_to_hf": ["compat.files:refuse_push_command"],
    "allennlp.common.cached_transformers": ["compat.pretrained:patch_loading"],
    "allennlp.common.checks": ["compat.training:accept_mps"],
    "allennlp.common.file_utils": ["compat.files:keep_local_paths_local"],
    "allennlp.common.from_params": ["compat.training:accept_union_types"],
    "allennlp.common.plugins": ["compat.deferred:leave_out_allennlp_models"],
    "allennlp.common.push_to_hf": ["compat.files:refuse_push"],
    "allennlp.data.tokenizers.pretrained_transformer_tokenizer": ["compat.pretrained:patch_tokenizer"],
    "allennlp.modules.token_embedders.pretrained_transformer_embedder": ["compat.pretrained:patch_embedder"],
    "allennlp.nn.parallel.ddp_accelerator": ["compat.training:use_current_amp"],
    "allennlp.nn.util": ["compat.training:accept_bfloat16"],
    "allennlp.training.callbacks.wandb": ["compat.wandb:patch_callback"],
    "allennlp.training.checkpointer": ["compat.training:allow_numpy_scalars"],
    "allennlp.training.gradient_descent_trainer": ["compat.training:use_current_amp"],
    "allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers": ["compat.training:drop_verbose"],
}
