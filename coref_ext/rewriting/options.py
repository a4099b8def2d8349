"""What to list, and how to rewrite. The command, the predictor, Python and HTTP all take these options."""

from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Real
from typing import Any

from coref_ext.errors import InputError, unknown_name

DEFAULT_MIN_CONFIDENCE = 0.55  # chosen on OntoGUM dev, with benchmarks/accuracy/rewriting.py


@dataclass(frozen=True)
class RewriteOptions:
    """A value of the wrong type, or out of range, raises an `InputError`."""

    all_mentions: bool = False  # replace descriptions, short names and demonstratives too
    speaker_pronouns: bool = False  # replace "I", "you" and "we" too
    min_confidence: float = DEFAULT_MIN_CONFIDENCE  # below it, a mention stays
    keep_quotations: bool = False  # change nothing inside quotation marks
    once_per_sentence: bool = False  # name an entity only where its sentence has not yet
    singletons: bool = False  # list what is mentioned once too; the rewritten text stays the same
    descriptions: bool = False  # replace "the company" by its proper name too

    def __post_init__(self) -> None:
        for name in OPTION_NAMES:
            value = getattr(self, name)
            if name != "min_confidence" and value not in (True, False):
                raise InputError(f"{name} takes true or false, not {value!r}")
        least: object = self.min_confidence
        if isinstance(least, bool) or not isinstance(least, Real) or not 0 <= float(least) <= 1:
            raise InputError(f"min_confidence takes a number from 0 to 1, not {least!r}")

    @property
    def wants_nouns(self) -> bool:
        """Whether mentions other than pronouns may be replaced."""
        return self.descriptions or self.all_mentions

    def updated(self, changes: Mapping[str, Any]) -> "RewriteOptions":
        """These options with some changed. None changes nothing, and an unknown name raises an `InputError`."""
        for name in changes:
            if name not in OPTION_NAMES:
                raise InputError(unknown_name("option", name, OPTION_NAMES))
        return replace(self, **{name: value for name, value in changes.items() if value is not None})


OPTION_NAMES = tuple(field.name for field in fields(RewriteOptions))


def options_among(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """For a function that has a parameter for each option: `options_among(locals())` gives them by name."""
    return {name: arguments[name] for name in OPTION_NAMES}
