"""The errors that a user can fix. Commands print them as one line, without a traceback."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class CorefError(Exception):
    """A mistake in what the user gave us, rather than a fault of ours."""


class InputError(CorefError, ValueError):
    """Input that cannot be used. `source` and `line` name the place, where it is known."""

    def __init__(self, cause: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(cause, source, line)
        self.cause = cause
        self.source = source
        self.line = line

    def __str__(self) -> str:
        place = [self.source, None if self.line is None else f"line {self.line}"]
        named = ", ".join(part for part in place if part)
        return f"{named}: {self.cause}" if named else self.cause


class BuildError(Exception):
    """A class could not be built from a config. It is raised as one of the two below, after its cause's type."""


class BuildTypeError(BuildError, TypeError):
    """A `BuildError` whose cause is a `TypeError`."""


class BuildValueError(BuildError, ValueError):
    """A `BuildError` whose cause is a `ValueError`."""


class DataWarning(UserWarning):
    """Input that was used, though not all of it or not as written."""


class LanguageWarning(DataWarning):
    """A text in another language, where English was expected."""


@contextmanager
def located(source: str | None = None, line: int | None = None) -> Iterator[None]:
    """An `InputError` that is raised inside the block names this place. Without `line`, it keeps its own."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, source, line or error.line) from None


def unknown_name(kind: str, name: str, known: Collection[str]) -> str:
    """The message for a misspelt name: the nearest right one, or else all of them."""
    nearest = get_close_matches(name, known, n=1)
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(sorted(known))}"
    return f"unknown {kind} {name!r}: {advice}"


class MissingExtraError(CorefError, ImportError):
    """A feature whose libraries are not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Put the imports of an extra's libraries inside this, for a clear error where one is missing."""
    try:
        yield
    except ModuleNotFoundError as error:
        advice = f'install coref_ext with its {extra} extra: in its checkout, pip install ".[{extra}]"'
        raise MissingExtraError(f"{error.name} is missing, so {advice}") from None
