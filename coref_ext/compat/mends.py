"""Every change that we make to AllenNLP, by the module that it changes."""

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

# The function of this package that is given a module once it has run.
AFTER_IMPORT = {
    "allennlp.commands": "plugins:add_our_commands",
    "allennlp.commands.push_to_hf": "files:refuse_push_command",
    "allennlp.commands.train": "training:evaluate_on_test_alone",
    "allennlp.common.cached_transformers": "pretrained:mend_loading",
    "allennlp.common.file_utils": "files:keep_local_paths_local",
    "allennlp.common.from_params": "configs:mend_from_params",
    "allennlp.common.params": "configs:mend_params",
    "allennlp.common.plugins": "plugins:make_us_a_default",
    "allennlp.common.push_to_hf": "files:refuse_push",
    "allennlp.common.registrable": "archives:guard_class_names",
    "allennlp.data.tokenizers.pretrained_transformer_tokenizer": "pretrained:mend_tokenizer",
    "allennlp.models.archival": "archives:mend_archival",
    "allennlp.modules.token_embedders.pretrained_transformer_embedder": "pretrained:mend_embedder",
    "allennlp.nn.parallel.ddp_accelerator": "training:use_current_amp",
    "allennlp.nn.util": "training:mend_util",
    "allennlp.training.checkpointer": "recovery:allow_numpy_scalars",
    "allennlp.training.gradient_descent_trainer": "training:mend_trainer",
    "allennlp.training.learning_rate_schedulers.pytorch_lr_schedulers": "training:drop_verbose",
    "allennlp.training.moving_average": "recovery:keep_averaging_the_model",
    "allennlp.training.util": "recovery:recover_an_empty_folder",
}
