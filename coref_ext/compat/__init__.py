"""Makes AllenNLP 2.10.1 work on today's libraries. `patches.py` lists how."""

from importlib.util import find_spec
from typing import Any

from coref_ext.errors import CorefError

ALLENNLP_VERSION = "2.10.1"
INSTALL_COMMAND = f"pip install --no-deps allennlp=={ALLENNLP_VERSION} allennlp-models=={ALLENNLP_VERSION}"


def require_allennlp() -> None:
    """Raise an error that gives the command to run, unless AllenNLP and its models are installed."""
    missing = [name for name in ("allennlp", "allennlp_models") if find_spec(name) is None]
    if missing:
        raise CorefError(
            f"this needs {' and '.join(missing)}, which pip cannot install with us. Run: {INSTALL_COMMAND}"
        )


def check_version(allennlp: Any) -> None:
    """Refuse any other release of AllenNLP, since the patches rely on its private names."""
    if allennlp.__version__ != ALLENNLP_VERSION:
        raise CorefError(
            f"coref_ext works only with AllenNLP {ALLENNLP_VERSION}, and this is {allennlp.__version__}. "
            f"Run: {INSTALL_COMMAND}"
        )
