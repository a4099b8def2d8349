"""Getting a Hugging Face encoder and its tokenizer: from the hub or a folder for training, or from an archive."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_global_primary
from transformers import AutoConfig, AutoModel, AutoTokenizer
from transformers.initialization import no_init_weights
from transformers.utils import logging as transformers_logging

ENCODER_FOLDER = "encoder"  # in a run's folder and its archive: the encoder's config and tokenizer

_weights_will_follow: ContextVar[bool] = ContextVar("weights_will_follow", default=False)


@contextmanager
def weights_will_follow() -> Iterator[None]:
    """Encoders built inside this block take their shape from the run's folder, and fetch nothing."""
    token = _weights_will_follow.set(True)
    try:
        yield
    finally:
        _weights_will_follow.reset(token)


def load_encoder(
    name: str, overrides: dict[str, Any], random_weights: bool, serialization_dir: str | None
) -> tuple[Any, Any]:
    """(model, tokenizer). The model is float32 whatever its checkpoint is, and has no pooler."""
    saved = Path(serialization_dir, ENCODER_FOLDER) if serialization_dir else None
    restoring = _weights_will_follow.get() and saved is not None and saved.is_dir()
    source = str(saved) if restoring else name
    try:
        config = AutoConfig.from_pretrained(source, trust_remote_code=False)
        if unknown := [key for key in overrides if not hasattr(config, key)]:
            raise ConfigurationError(f"config_overrides: the config of {name} has no {', '.join(unknown)}")
        config.update(overrides)
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        if restoring:
            with no_init_weights():
                model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        elif random_weights:
            model = AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False)
        else:
            with _quietly():
                model = AutoModel.from_pretrained(name, config=config, dtype=torch.float32, trust_remote_code=False)
    except OSError as error:
        raise ConfigurationError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # it would get no gradient, which distributed training rejects
    if saved is not None and not _weights_will_follow.get() and is_global_primary():
        config.save_pretrained(saved)
        tokenizer.save_pretrained(saved)
    return model, tokenizer


@contextmanager
def _quietly() -> Iterator[None]:
    """Hide the report that a checkpoint's language-model head goes unused."""
    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
