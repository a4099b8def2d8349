"""A clear error where an optional library is missing."""

from collections.abc import Iterator
from contextlib import contextmanager

from coref_ext.errors import CorefError


class MissingExtraError(CorefError, ImportError):
    """A feature whose libraries are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put the imports of an extra's libraries inside this."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'install coref_ext with its {extra} extra: in its checkout, pip install ".[{extra}]"'
        raise MissingExtraError(f"{error.name} is missing, so {advice}") from None
