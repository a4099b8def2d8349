"""The values of a JSON line as a document's parts, checked against its words."""

from itertools import pairwise
from typing import Any

from typing_extensions import TypedDict

from coref_ext.common import limits
from coref_ext.document import Block, Character, Document, PronounChoice, Prose, RawText, Span
from coref_ext.errors import InputError, unknown_name
from coref_ext.formats.checks import check_count, known_speakers, shown
from coref_ext.formats.json.types import Boolean, ListOf, Name, Offsets, String, Whole, WordSpan, parsed, refuse

_WORDS, _NUMBERS, _OFFSETS, _SPANS = ListOf[String], ListOf[Whole], ListOf[Offsets], ListOf[WordSpan]


class _Declared(TypedDict):
    start: Whole
    language: String


def as_list(value: object, key: str, of: str) -> list[Any]:
    return parsed(list, value, key, of)


def as_string(value: object, key: str) -> str:
    return parsed(String, value, key)


def as_boolean(value: object, key: str) -> bool:
    return parsed(Boolean, value, key)


def as_name(value: object, key: str) -> str | None:
    """An id or a speaker, which people often give as a number."""
    return None if parsed(Name, value, key) is None else str(value)


def as_words(value: object, key: str) -> list[str]:
    return parsed(_WORDS, value, key, "words")


def as_sentences(value: object, words: list[str]) -> list[list[str]]:
    """The words, cut at `sentence_starts`."""
    bounds = [*parsed(_NUMBERS, value, "sentence_starts", "word numbers"), len(words)]
    if bounds[0] != 0 or any(start >= stop for start, stop in pairwise(bounds)):
        refuse("sentence_starts", f"word numbers that rise from 0 and stay below {len(words)}", value)
    return [words[start:stop] for start, stop in pairwise(bounds)]


def as_speaker(value: object, key: str) -> str | None:
    name = as_name(value, key)
    return None if name in ("", "-", "_") else name


def as_speakers(value: object, sentences: list[list[str]]) -> list[str | None] | None:
    """One for each word, from one for each sentence, or one for each word, nested or flat."""
    given = as_list(value, "speakers", "speakers")
    words = sum(map(len, sentences))
    if len(given) != len(sentences):
        if given and len(given) != words:
            raise InputError(
                f"'speakers' has {len(given)} entries, but needs one for each sentence ({len(sentences)}) "
                f"or one for each word ({words})"
            )
        return known_speakers([as_speaker(name, f"speakers[{place}]") for place, name in enumerate(given)])
    speakers: list[str | None] = []
    for place, (entry, sentence) in enumerate(zip(given, sentences, strict=True)):
        key = f"speakers[{place}]"
        if not isinstance(entry, list | tuple):
            speakers += [as_speaker(entry, key)] * len(sentence)
        elif len(entry) == len(sentence):
            speakers += [as_speaker(name, f"{key}[{word}]") for word, name in enumerate(entry)]
        else:
            raise InputError(f"'{key}' has {len(entry)} entries, but its sentence has {len(sentence)} words")
    return known_speakers(speakers)


def as_span(value: object, key: str, words: int) -> Span:
    return _within(parsed(WordSpan, value, key), key, words)


def _within(value: tuple[int, int], key: str, words: int) -> Span:
    first, last = value
    if first > last:
        raise InputError(f"'{key}' is the span {shown(value)}, which ends before it starts")
    if first < 0 or last >= words:
        raise InputError(
            f"'{key}' is the span {shown(value)}, which lies outside the document's {words} words "
            "(spans count from 0 and include their last word)"
        )
    return Span(first, last)


def as_spans(value: object, key: str, words: int) -> list[Span]:
    spans = parsed(_SPANS, value, key, "spans")
    check_count(len(spans), limits.MAX_DOCUMENT_MENTIONS, "mentions")
    return [_within(span, f"{key}[{place}]", words) for place, span in enumerate(spans)]


def as_clusters(value: object, key: str, words: int) -> list[list[Span]]:
    clusters = as_list(value, key, "clusters")
    mentions = sum(len(cluster) or 1 for cluster in clusters if isinstance(cluster, list))
    check_count(mentions, limits.MAX_DOCUMENT_MENTIONS, "mentions")
    return [as_spans(cluster, f"{key}[{place}]", words) for place, cluster in enumerate(clusters)]


def as_object(value: object, key: str, *names: str) -> dict[str, Any]:
    if not isinstance(value, dict) or any(name not in value for name in names):
        refuse(key, "an object with " + " and ".join(f"'{name}'" for name in names), value)
    return value


def as_raw_text(value: object, words: list[str], key: str = "raw", *, spelt_alike: bool = True) -> RawText:
    raw = as_object(value, key, "text", "offsets")
    text = as_string(raw["text"], f"{key}.text")
    pairs = parsed(_OFFSETS, raw["offsets"], f"{key}.offsets", "offsets")
    if len(pairs) != len(words):
        raise InputError(f"'{key}.offsets' has {len(pairs)} entries, but the document has {len(words)} words")
    offsets: list[tuple[int, int]] = []
    for place, (pair, word) in enumerate(zip(pairs, words, strict=True)):
        start, end = pair
        in_order = (offsets[-1][1] if offsets else 0) <= start <= end <= len(text)
        if not in_order or (spelt_alike and text[start:end] != word):
            refuse(f"{key}.offsets[{place}]", f"the place of {shown(word)} in '{key}.text'", pair)
        offsets.append((start, end))
    return RawText(text, offsets)


def as_prose(value: dict[str, Any], words: list[str]) -> Prose:
    def indices(name: str) -> frozenset[int]:
        given = parsed(_NUMBERS, value.get(name, []), f"prose.{name}", "word numbers")
        if not all(0 <= index < len(words) for index in given):
            refuse(f"prose.{name}", f"a list of word numbers below {len(words)}", given)
        return frozenset(given)

    languages = parsed(ListOf[_Declared], value.get("languages", []), "prose.languages", "objects")
    declared = tuple((one["start"], one["language"]) for one in languages)
    return Prose(*as_raw_text(value, words, "prose"), indices("fixed"), indices("in_html"), declared)


def as_blocks(value: object, document: Document) -> list[Block]:
    blocks: list[Block] = []
    bounds = set(document.sentence_bounds)
    for place, entry in enumerate(as_list(value, "blocks", "objects with 'start', 'stop' and 'kind'")):
        key = f"blocks[{place}]"
        block = as_object(entry, key, *Block._fields)
        start, stop = (parsed(Whole, block[name], f"{key}.{name}") for name in ("start", "stop"))
        expected = blocks[-1].stop if blocks else 0
        if start != expected or stop <= start or stop not in bounds:
            refuse(key, f"a block that starts at word {expected} and stops where a sentence ends", entry)
        blocks.append(Block(start, stop, as_string(block["kind"], f"{key}.kind")))
    if (covered := blocks[-1].stop if blocks else 0) != len(document.words):
        raise InputError(f"'blocks' covers {covered} words, but the document has {len(document.words)}")
    return blocks


def as_cast(value: object) -> list[Character]:
    """A line's `characters`. A bare name stands for a character with no aliases."""
    cast: list[Character] = []
    owners: dict[str, int] = {}
    for place, entry in enumerate(as_list(value, "characters", "objects with 'name' and 'aliases'")):
        key = f"characters[{place}]"
        character = as_object({"name": entry} if isinstance(entry, str) else entry, key, "name")
        name = _as_proper_name(character["name"], f"{key}.name")
        for other in character.keys() - Character._fields:
            if str(other).lower().startswith("alias"):
                raise InputError(f"in '{key}', {unknown_name('key', other, Character._fields)}")
        given = [] if character.get("aliases") is None else as_list(character["aliases"], f"{key}.aliases", "names")
        aliases = [_as_proper_name(alias, f"{key}.aliases[{number}]") for number, alias in enumerate(given)]
        for form in (name, *aliases):
            if (owner := owners.setdefault(form.casefold(), place)) != place:
                raise InputError(
                    f"{shown(form)} names both 'characters[{owner}]' and '{key}': give it to one of them, or to neither"
                )
        cast.append(Character(name, tuple(alias for alias in dict.fromkeys(aliases) if alias != name)))
    return cast


def _as_proper_name(value: object, key: str) -> str:
    if not isinstance(value, str) or not value.strip():
        refuse(key, "a name", value)
    return " ".join(value.split())


def as_pronoun_choice(value: object, words: int) -> PronounChoice:
    choice = as_object(value, "pronoun_choice", *PronounChoice._fields)
    names = as_spans(choice["names"], "pronoun_choice.names", words)
    key = "pronoun_choice.refers"
    refers = [as_boolean(answer, key) for answer in as_list(choice["refers"], key, "two booleans")]
    if len(names) != 2 or len(refers) != 2:
        refuse("pronoun_choice", "a choice with two 'names' and two 'refers'", value)
    pronoun = as_span(choice["pronoun"], "pronoun_choice.pronoun", words)
    return PronounChoice(pronoun, (names[0], names[1]), (refers[0], refers[1]))
