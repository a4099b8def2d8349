"""Getting a Hugging Face encoder and its tokenizer: from the hub or a folder for training, or from an archive."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from allennlp.common.checks import ConfigurationError
from allennlp.common.util import is_global_primary

from coref_ext.common.patching import Flag
from coref_ext.errors import CorefError
from coref_ext.training.archives import CONFIG, ENCODER
from coref_ext.training.archives.base_encoder import Base, checksum, read_tokenizer, users_copy
from coref_ext.training.archives.configs import read_json
from coref_ext.training.archives.loading import read_manifest

_PLAIN: dict[str, Any] = {"dtype": torch.float32, "trust_remote_code": False}
# ModernBERT and Longformer list these for each layer.
PER_LAYER = ("layer_types", "attention_window")

# While it holds, encoders take their shape from the run's folder, and fetch nothing.
weights_will_follow = Flag()


def load_encoder(
    name: str,
    overrides: dict[str, Any],
    random_weights: bool,
    serialization_dir: str | None,
    lowercase: bool | None = None,
) -> tuple[Any, Any, bool]:
    """The model (float32, with no pooler), its tokenizer, and whether the archive being read leaves its weights out."""
    saved, base = Path(serialization_dir, ENCODER) if serialization_dir else None, None
    if weights_will_follow:
        if saved is None or not saved.is_dir():
            raise CorefError(f"it has no folder {ENCODER!r}")
        base = Base.named_in(read_manifest(saved.parent))
        model, tokenizer = _restore(saved, overrides, weights_from=name if base else None)
    else:
        model, tokenizer = _fetch(encoder_source(name), overrides, random_weights, lowercase)
        if saved is not None and is_global_primary():
            model.config.save_pretrained(saved)
            tokenizer.save_pretrained(saved)
    if getattr(model, "pooler", None) is not None:
        model.pooler = None  # it would get no gradient, which distributed training rejects
    if base is not None and checksum(model.state_dict().values()) != base.sha256:
        raise CorefError(
            f"the weights in {name} are not those of {base.name} that it was trained on: their checksum differs. "
            "Delete that copy, or name another"
        )
    return model, tokenizer, base is not None


def encoder_source(name: str) -> str:
    """The user's copy of a hub encoder, if it has a config too, or else `name`."""
    copy = None if Path(name).is_dir() else users_copy(name)
    return str(copy) if copy and (copy / CONFIG).exists() else name


def _config(source: str, overrides: dict[str, Any]) -> Any:
    from transformers import AutoConfig  # here, since it takes seconds, and not every command needs it

    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    if unknown := [key for key in overrides if not hasattr(config, key)]:
        raise ConfigurationError(f"config_overrides: the encoder's config has no {', '.join(unknown)}")
    per_layer = [key for key in PER_LAYER if isinstance(getattr(config, key, None), list)]
    config.update({key: getattr(config, key)[: overrides.get("num_hidden_layers")] for key in per_layer} | overrides)
    return config


def _fetch(name: str, overrides: dict[str, Any], random_weights: bool, lowercase: bool | None) -> tuple[Any, Any]:
    from transformers import AutoModel

    try:
        config, tokenizer = _config(name, overrides), _tokenizer(name, lowercase)
        if random_weights:
            return AutoModel.from_config(config, **_PLAIN), tokenizer
        with _quietly():
            model, report = AutoModel.from_pretrained(
                name, config=config, output_loading_info=True, ignore_mismatched_sizes=True, **_PLAIN
            )
    except (OSError, ValueError) as error:
        raise ConfigurationError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    unfilled = {*report["missing_keys"], *(key for key, *_ in report["mismatched_keys"])}
    if needed := sorted(key for key in unfilled if not key.startswith("pooler.")):
        raise ConfigurationError(
            f"the checkpoint of {name} does not fit its config: {len(needed)} of the encoder's weights, such as "
            f"{needed[0]}, are missing or of another shape, and would be random"
        )
    return model, tokenizer


def _tokenizer(name: str, lowercase: bool | None) -> Any:
    """Without a tokenizer_config.json, as in SpanBERT's repository, BERT's tokenizer lowercases whatever its pieces."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    lowercases = getattr(tokenizer.backend_tokenizer.normalizer, "lowercase", None)
    if lowercases is None:
        if lowercase is not None:
            raise ConfigurationError(f"lowercase is only for BERT's kind of tokenizer, which {name} does not have")
        return tokenizer
    if lowercase is None:
        lowercase = lowercases and not any(
            piece.isalpha() and piece.istitle() and piece.isascii() for piece in tokenizer.get_vocab()
        )
    if lowercase == lowercases:
        return tokenizer
    return AutoTokenizer.from_pretrained(name, do_lower_case=lowercase, trust_remote_code=False)


def _restore(folder: Path, overrides: dict[str, Any], weights_from: str | None) -> tuple[Any, Any]:
    """The tokenizer comes from its one file: the rest of its config could name others, anywhere."""
    from tokenizers import Tokenizer
    from transformers import AutoModel, PreTrainedTokenizerFast
    from transformers.initialization import no_init_weights

    described = read_json(folder / "tokenizer_config.json")
    known = {key: described[key] for key in ("pad_token", "unk_token", "model_max_length") if key in described}
    try:
        tokenizer = PreTrainedTokenizerFast(tokenizer_object=Tokenizer.from_buffer(read_tokenizer(folder)), **known)
        config = _config(str(folder), overrides)
    except Exception as error:  # tokenizers raises nothing narrower
        raise CorefError(f"its encoder's tokenizer or config cannot be used: {' '.join(str(error).split())}") from error
    if weights_from is None:
        with no_init_weights():
            return AutoModel.from_config(config, **_PLAIN), tokenizer
    try:
        with _quietly(hide_bars=True):
            return AutoModel.from_pretrained(weights_from, config=config, weights_only=True, **_PLAIN), tokenizer
    except CorefError:
        raise
    except Exception as error:  # a damaged pickle can raise any
        raise CorefError(
            f"its base encoder cannot be read from {weights_from}: {(str(error) or repr(error)).splitlines()[0]}"
        ) from error


@contextmanager
def _quietly(hide_bars: bool = False) -> Iterator[None]:
    """Hide the report that a checkpoint's language-model head goes unused."""
    from transformers.utils import logging as transformers_logging

    verbosity = transformers_logging.get_verbosity()
    transformers_logging.set_verbosity_error()
    if hiding := hide_bars and transformers_logging.is_progress_bar_enabled():
        transformers_logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers_logging.set_verbosity(verbosity)
        if hiding:
            transformers_logging.enable_progress_bar()
