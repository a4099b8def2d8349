"""AllenNLP 2.10.1 on today's libraries: the only code that patches anything. `mends.py` lists what is changed."""

from importlib.util import find_spec

from coref_ext.errors import CorefError

INSTALL_COMMAND = "pip install --no-deps allennlp==2.10.1 allennlp-models==2.10.1"


def require_allennlp() -> None:
    """Raise an error that gives the command to run, unless AllenNLP and its models are installed."""
    missing = [name for name in ("allennlp", "allennlp_models") if find_spec(name) is None]
    if missing:
        raise CorefError(
            f"this needs {' and '.join(missing)}, which pip cannot install with us. Run: {INSTALL_COMMAND}"
        )
