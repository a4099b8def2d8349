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
}

# The function of this package that is given a module once it has run.
AFTER_IMPORT = {
    "allennlp.commands": "plugins:add_our_commands",
    "allennlp.common.plugins": "plugins:make_us_a_default",
}
