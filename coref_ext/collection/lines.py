"""A line that `predict` wrote, as a collection reads it."""

import json
import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate, chain, pairwise
from typing import Any, NotRequired

from pydantic import FiniteFloat, StrictInt, StrictStr
from pydantic_core import from_json
from typing_extensions import TypedDict

from coref_ext.errors import InputError
from coref_ext.formats.json.types import ListOf, parsed, refuse

_WORD = re.compile(r"\w+|\S")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")


class _Mention(TypedDict):
    start: StrictInt
    end: StrictInt
    confidence: NotRequired[FiniteFloat | None]


class _Entity(TypedDict):
    name: StrictStr
    aliases: NotRequired[ListOf[StrictStr] | None]
    type: NotRequired[StrictStr | None]
    mentions: ListOf[_Mention]


class _Raw(TypedDict):
    text: StrictStr
    offsets: ListOf[tuple[StrictInt, StrictInt]]


class _Line(TypedDict, total=False):
    document: ListOf[StrictStr] | StrictStr | None
    tokens: ListOf[StrictStr] | None
    sentences: ListOf[ListOf[StrictStr]] | None
    text: StrictStr | None
    raw: _Raw | None
    sentence_starts: ListOf[StrictInt] | None
    entities: ListOf[_Entity]


def is_predicted(value: dict[str, Any]) -> bool:
    """Whether a model has read the line. Gold labels and other tools' `entities` have no names with mentions."""
    entities = value.get("entities")
    if not isinstance(entities, list):
        return False
    if not entities:
        return "clusters" in value and "quotations" in value
    return isinstance(entities[0], dict) and "name" in entities[0] and "mentions" in entities[0]


def as_utf8(text: str) -> bytes:
    """A line of JSON, with "?" for any half of a surrogate pair, which no table's reader takes."""
    if _ESCAPED_SURROGATE.search(text):
        text = json.dumps(json.loads(text), ensure_ascii=False)
    return text.encode(errors="replace")


class PredictedLine:
    """A document's text and entities. `starts` has each word's offset in `text`."""

    def __init__(self, value: dict[str, Any]) -> None:
        self.value = value
        self.entities: list[dict[str, Any]] = value["entities"]
        given = value.get("document") or value.get("tokens") or value.get("text")
        self.words: list[str] = given or list(chain.from_iterable(value.get("sentences") or []))
        if raw := value.get("raw"):
            self.text: str = raw["text"]
            self.starts = [start for start, _ in raw["offsets"]]
        elif isinstance(given, str):
            self.text, self.words = given, _WORD.findall(given)
            self.starts = [word.start() for word in _WORD.finditer(given)]
        else:
            self.text = " ".join(self.words)
            self.starts = list(accumulate((len(word) + 1 for word in self.words), initial=0))[:-1]

    @classmethod
    def of_json(cls, content: bytes) -> "PredictedLine":
        """From a line that was checked before. pydantic's parser has twice the speed of Python's."""
        return cls(from_json(content, cache_strings="keys"))

    @classmethod
    def checked(cls, value: dict[str, Any]) -> "PredictedLine":
        """The line, or an `InputError` that names the key at fault."""
        parsed(_Line, value)
        line = cls(value)
        if len(line.starts) != len(line.words):
            raise InputError(f"'raw.offsets' has {len(line.starts)} entries, but there are {len(line.words)} words")
        if not all(0 <= first < len(line.words) for first in value.get("sentence_starts") or []):
            refuse("sentence_starts", f"word numbers below {len(line.words)}", value["sentence_starts"])
        size = len(line.text) if line.words else 0
        for number, entity in enumerate(line.entities):
            for place, mention in enumerate(entity["mentions"]):
                if not 0 <= mention["start"] < mention["end"] <= size:
                    refuse(f"entities[{number}].mentions[{place}]", f"within the text's {size} characters", mention)
        return line

    @cached_property
    def sentence_bounds(self) -> list[int]:
        """The first word of each sentence, then the number of words. Where none are marked, a full stop ends one."""
        starts = self.value.get("sentence_starts")
        if starts is None:
            starts = [index + 1 for index, word in enumerate(self.words) if word in (".", "!", "?")]
        return sorted({0, *starts, len(self.words)})

    @cached_property
    def paragraphs(self) -> list[tuple[int, int]]:
        """Each paragraph's first word, and the word after its last. A line break between two sentences ends one."""
        text, starts = self.text, self.starts
        breaks = [first for first in self.sentence_bounds[1:-1] if "\n" in text[starts[first - 1] : starts[first]]]
        return list(pairwise([0, *breaks, len(self.words)]))

    def opens_sentence(self, word: int) -> bool:
        """Whether the word is the first of a sentence."""
        return self.sentence_bounds[bisect_right(self.sentence_bounds, word) - 1] == word

    def word_at(self, offset: int) -> int:
        """The word that a character of `text` is in."""
        return max(0, bisect_right(self.starts, offset) - 1)

    def text_of(self, mention: dict[str, Any]) -> str:
        """The mention as it is written."""
        return self.text[mention["start"] : mention["end"]]
