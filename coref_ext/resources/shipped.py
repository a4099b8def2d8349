"""What comes inside the package: the models that have `coref://` names, and the experiment files."""

import os
import re
from pathlib import Path

from coref_ext.errors import CorefError, unknown_name

OUR_NAME = re.compile(r"coref:/+(.*?)/*", re.DOTALL)  # pathlib folds the two slashes into one
MODELS = Path(__file__).parent / "models"
DEFAULT_MODEL = "coref://english"

# A wheel has its own copy. An editable install uses the checkout's.
_PACKAGED = Path(__file__).parent / "experiments"
EXPERIMENTS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "experiments"


def shipped_model(name: str | os.PathLike[str]) -> Path | None:
    """The folder of `coref://NAME`, or None for what is not such a name."""
    if not (named := OUR_NAME.fullmatch(os.fspath(name))):
        return None
    folders = {f"coref://{manifest.parent.name}": manifest.parent for manifest in MODELS.glob("*/coref_ext.json")}
    if (wanted := f"coref://{named[1]}") not in folders:
        raise CorefError(unknown_name("shipped model", wanted, sorted(folders)))
    return folders[wanted]
