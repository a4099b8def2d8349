"""What an archive's config may say."""

import json
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from coref_ext.common import limits
from coref_ext.errors import CorefError
from coref_ext.formats.json.lines import parse_line

# The sections from which loading, predicting and evaluating build objects.
BUILT = ("model", "dataset_reader", "validation_dataset_reader", "data_loader", "validation_data_loader", "evaluation")
# AllenNLP drops these from the model (though not inside a list) before it loads one: the weights make them needless.
DROPPED = ("pretrained_file", "initializer")
RUNS_CODE = ("trust_remote_code", "auto_map", "quantization_config")
LOADS_MORE = ("_pretrained", "serialization_dir", "cache_dir", "configuration_files")
# spaCy imports the package, or opens the folder, that a `language` names. These are its own models' names.
SPACY_NAME = re.compile(r"[a-z]{2}(_(core|dep|ent|sent)_[a-z]+_(sm|md|lg|trf))?")


def read_json(path: Path) -> dict[str, Any]:
    """A file's JSON object. AllenNLP would read it as jsonnet, which can read other files and the environment."""
    if not path.is_file():
        raise CorefError(f"it has no {path.name}")
    if path.stat().st_size > limits.MAX_CONFIG_BYTES:
        raise CorefError(f"{path.name} is larger than the limit of {limits.MAX_CONFIG_BYTES:,} bytes")
    try:
        value = parse_line(path.read_text(encoding="utf-8"))
        json.dumps(value, allow_nan=False)
    except ValueError as error:
        raise CorefError(f"{path.name} must be plain JSON: {error}") from None
    if not isinstance(value, dict):
        raise CorefError(f"{path.name} must hold a JSON object")
    return value


def settings(value: Any, prefix: str = "") -> Iterator[tuple[str, str, Any]]:
    """(dotted key, its last part, value) for everything in a config, at any depth."""
    entries = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, inner in entries:
        in_a_list = any(part.isdigit() for part in prefix.split("."))
        if not (key in DROPPED and prefix.startswith("model.") and not in_a_list):
            yield f"{prefix}{key}", str(key), inner
            yield from settings(inner, f"{prefix}{key}.")


def _built(config: dict[str, Any]) -> dict[str, Any]:
    return {name: config.get(name) for name in BUILT}


def files_named(config: dict[str, Any]) -> dict[str, str]:
    """The files that loading a model of this config would open, by dotted key."""
    return {
        place: value
        for place, key, value in settings(_built(config))
        if isinstance(value, str)
        and (
            key.endswith(("_file", "_path", "_directory"))
            or ("_kwargs." in place and value and _is_local(value))
            # Our own transformer comes from the archive, whatever its name.
            or (key == "model_name" and not place.endswith("word_encoder.transformer.model_name") and _is_local(value))
        )
    }


def _is_local(name: str) -> bool:
    return len(name) > 255 or Path(name).exists()


def refuse_unsafe_keys(config: dict[str, Any], source: str) -> None:
    """Raise for a key that would run code or read files from elsewhere. `source` names the config in the message."""
    for place, key, value in settings(config):
        from_the_hub = key.removesuffix("_internal").endswith("_implementation") and "/" in str(value)
        if from_the_hub or (key in RUNS_CODE and value):
            raise CorefError(f"{source} sets {place}, which would run code from elsewhere")
        if key in LOADS_MORE and value:
            raise CorefError(f"{source} sets {place}, which would reach outside the archive")


def check_config(config: dict[str, Any], replaced: Collection[str]) -> None:
    """Refuse a config that reaches outside its archive, except by the dotted keys that will be `replaced`."""
    refuse_unsafe_keys(_built(config), "its config")
    if missing := [name for name in ("model", "dataset_reader") if not config.get(name)]:
        raise CorefError(f"its config has no {missing[0]}")
    outside = files_named(config) | {
        place: value
        for place, key, value in settings(_built(config))
        if key == "language" and isinstance(value, str) and not SPACY_NAME.fullmatch(value)
    }
    for place, path in outside.items():
        if not any(f"{place}.".startswith(f"{key}.") for key in replaced):
            raise CorefError(
                f"its config sets {place} to {path!r}, outside the archive. If you trust that, give it in --overrides"
            )
