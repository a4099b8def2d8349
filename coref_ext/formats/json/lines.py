"""JSON lines: a document to a line, as raw text, words, sentences or utterances."""

import gc
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import msgspec
from pydantic import StrictBool

from coref_ext.common import limits
from coref_ext.document import Cluster, ConllDetails, Document, Labels, Prose, RawText, Source
from coref_ext.errors import InputError, located
from coref_ext.formats.checks import check_words, shown, without_repeats
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of
from coref_ext.formats.json import values
from coref_ext.formats.json.corefud import corefud_to_json, with_corefud
from coref_ext.formats.json.dialects import in_our_keys
from coref_ext.formats.json.model import JsonLine, keys_to_read
from coref_ext.formats.json.types import parsed, refuse
from coref_ext.formats.lines import Line
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import check_length, check_model_limit, read_text, read_utterances
from coref_ext.text.context import after_context
from coref_ext.text.lang import language_code
from coref_ext.text.tokenize import tokenize, tokenize_utterances


def parse_line(text: str, *, names_line: bool = False) -> object:
    """JSON text as a value, within the limits. With `names_line`, an error says on which line of the text it is."""
    if text.count("[") + text.count("{") > limits.MAX_JSON_BRACKETS:
        raise InputError(f"the JSON has more than the limit of {limits.MAX_JSON_BRACKETS:,} opening brackets")
    too_deep = InputError(f"the JSON is nested deeper than the limit of {limits.MAX_JSON_NESTING} levels")
    try:
        value = json.loads(text, object_pairs_hook=_without_repeated_keys)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as error:
        hint = ": each document must stand on one line" if text.strip() in ("{", "[") else ""
        cause = error.msg.removesuffix(" at")
        line, character = (error.lineno, error.colno) if names_line else (None, error.pos + 1)
        raise InputError(f"not valid JSON ({cause} at character {character}){hint}", line=line) from None
    except InputError:
        raise
    except ValueError:
        raise InputError("a number in the JSON has too many digits") from None
    level = [value]
    for _ in range(limits.MAX_JSON_NESTING):
        if not (level := gc.get_referents(*level)):  # what the lists and objects hold, at the speed of C
            return value
    if any(type(one) in (list, dict) for one in level):
        raise too_deep
    return value


def _without_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result: dict[str, object] = {}
    for key, value in pairs:
        if key in result:
            raise InputError(f"the key {shown(key)} is given twice")
        result[key] = value
    return result


def format_line(value: object) -> str:
    """JSON on one line, with text left readable. Only what UTF-8 or a line cannot hold is escaped."""
    try:
        text = msgspec.json.format(msgspec.json.encode(value), indent=0).decode()  # as `json` spaces it, and quicker
    except (UnicodeEncodeError, TypeError):  # a lone surrogate, or a subclass such as NumPy's float
        text = json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace").decode()
    for line_break in "\x85\u2028\u2029":
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return text


def document_from_json(value: object, *, gold: bool = True, max_words: int | None = None) -> Document:
    """The document of one parsed line. With `gold=False`, its `context` is read, and its `clusters` are not.

    `max_words` is the limit of the model that it is for: a text far past that is refused before it is split.
    """
    losses = Losses()
    document = _document(value, gold, losses, max_words)
    losses.warn("JSON document" if document.id is None else f"document {shown(document.id)}")
    return document


def _document(value: object, gold: bool, losses: Losses, max_words: int | None = None) -> Document:
    if not isinstance(value, dict):
        raise InputError(f'a line must be a JSON object such as {{"text": "..."}}, not {shown(value)}')
    value = in_our_keys(value)
    line: JsonLine = parsed(JsonLine, keys_to_read(value, gold))
    is_predicted = line.entities is not None and not gold  # predict's output, to be predicted on again
    language = language_code(line.language) if line.language else None
    if language == "en" and is_predicted:
        language = None  # that output names the language of most blocks, and not of all
    document = _words(line, value, language, max_words)
    check_words(document.words)
    words = len(document.words)
    if line.speakers is not None and line.form == "utterances":
        raise InputError("'speakers' cannot go with 'utterances', which name their own speakers")

    sentences = [sentence for sentence in document.sentences if sentence]
    source = document.source if document.source.raw else values.source_of(line, document)
    if line.has_sentences is not None and len(document.sentences) <= 1:
        source = replace(source, has_sentences=parsed(StrictBool, line.has_sentences, "has_sentences"))
    if is_predicted and line.raw:  # it has no layout, so its text is read again
        again = read_text(line.raw.text, line.format or "text", language)
        if again.source.raw == source.raw:
            sentences, source = again.sentences, again.source

    id = line.doc_key if line.id is None else line.id
    id = None if id is None else str(id)
    findings = {key: value[key] for key in ("entities", "quotations") if gold and value.get(key) is not None}
    if gold and line.predicted_clusters is None and value.get("predicted_clusters") is not None:
        losses.add("documents whose 'clusters' were read, and not their 'predicted_clusters'")
    document = Document(
        sentences,
        id,
        clusters=_clusters(line, words, losses),
        speakers=document.speakers if line.speakers is None else values.as_speakers(line.speakers, document.sentences),
        genre=line.genre or genre_of(id),
        mentions=None if line.mentions is None else sorted(set(values.as_spans(line.mentions, "mentions", words))),
        language=language,
        cast=None if line.characters is None else values.as_cast(line.characters),
        source=source,
        labels=Labels(pronoun_choice=values.pronoun_choice_of(line, words), findings=findings or None),
        conll=ConllDetails(header=line.conll_header),
    )
    document = with_corefud(values.with_entities(document, findings.get("entities"), losses), line, losses)
    return after_context(_context(line, language, max_words), document) if line.context else document


def _context(line: JsonLine, language: str | None, max_words: int | None) -> Document:
    if line.mentions is not None:
        raise InputError("'mentions' cannot go with 'context', whose own mentions would not be among them")
    with located("'context'"):
        if isinstance(line.context, str):
            check_length(line.context)
            format = line.format or format_of(line.context.removeprefix("\ufeff"))
            check_model_limit(line.context, format, max_words)
            context = read_text(line.context, format, language)
        else:
            context = _utterances(line.context, line.format or "text", language, max_words)
        check_words(context.words)
    return context


def _words(line: JsonLine, value: dict[str, Any], language: str | None, max_words: int | None) -> Document:
    """The line's words as a document. `value` is the line as written, with the labels that may not have been read."""
    content, format = getattr(line, line.form), line.format
    # Spans that come with no format count every word of the text, its markup too.
    keeps_all = not format and any(value.get(key) for key in ("clusters", "predicted_clusters", "mentions"))
    if line.form == "sentences":
        return Document(content)
    if line.form == "utterances":
        return _utterances(line.utterances, None if keeps_all else format or "text", language, max_words)
    if isinstance(content, str):
        if not format and not keeps_all:
            check_length(content)
            format = format_of(content.removeprefix("\ufeff"))
        check_model_limit(content, format or "text", max_words)
        if keeps_all:
            return tokenized(content, language).with_source(format="text")
        return read_text(content, format, language)
    if line.form == "document" and value.get("clusters") is None and _are_texts(content):
        raise InputError(
            f"a list is read as one text's words, but {shown(content)} looks like several texts: give each a line of "
            'its own or, in Python, call resolve_all. If these are words, give them as {"tokens": [...]}'
        )
    if line.sentence_starts is None:
        return Document([content], source=Source(has_sentences=False))
    bounds = [*line.sentence_starts, len(content)]
    if bounds[0] != 0 or any(start >= stop for start, stop in pairwise(bounds)):
        refuse("sentence_starts", f"word numbers that rise from 0 and stay below {len(content)}", line.sentence_starts)
    return Document([content[start:stop] for start, stop in pairwise(bounds)])


def _are_texts(words: list[str]) -> bool:
    """A word may hold a space, as "New York" does, but few do."""
    spaced = [word for word in words if len(word.split(maxsplit=1)) > 1]
    return bool(spaced) and (2 * len(spaced) >= len(words) or any(len(word.split()) > 4 for word in spaced))


def tokenized(text: str, language: str | None = None) -> Document:
    """Raw text as words. Text that is plainly past the limits is refused before the slow work."""
    check_length(text)
    return tokenize(text, language)


def _utterances(turns: list[Any], format: str | None, language: str | None, max_words: int | None) -> Document:
    pairs = [(values.as_speaker(one.speaker), one.text) for one in turns]
    check_model_limit("\n\n".join(text for _, text in pairs), format or "text", max_words)
    if format is not None:
        return read_utterances(pairs, format, language)
    check_length("\n".join(text for _, text in pairs))
    return tokenize_utterances(pairs, language).with_source(format="text")


def _clusters(line: JsonLine, words: int, losses: Losses) -> list[Cluster] | None:
    key = "clusters" if line.predicted_clusters is None else "predicted_clusters"
    clusters = getattr(line, key)
    return None if clusters is None else without_repeats(values.as_clusters(clusters, key, words), losses)


def document_to_json(document: Document) -> dict[str, Any]:
    """All that is known of the document, as `document_from_json` reads it."""
    source, speakers, choice = document.source, document.speakers, document.labels.pronoun_choice
    line: dict[str, Any] = {
        "id": document.id,
        "sentences": document.sentences,
        "clusters": document.clusters and [_lists(cluster) for cluster in document.clusters],
        "speakers": speakers and [speakers[start:stop] for start, stop in pairwise(document.sentence_bounds)],
        "genre": document.genre,
        "language": document.language,
        "conll_header": document.conll.header,
        "mentions": document.mentions and _lists(document.mentions),
        "has_sentences": None if source.has_sentences else False,
        "raw": source.raw and text_to_json(source.raw),
        "prose": source.prose and _prose_to_json(source.prose),
        "format": source.format,
        "blocks": source.blocks and [block._asdict() for block in source.blocks],
        "characters": document.cast and [{"name": name, "aliases": list(aliases)} for name, aliases in document.cast],
        "pronoun_choice": choice
        and {"pronoun": list(choice.pronoun), "names": _lists(choice.names), "refers": list(choice.refers)},
    }
    return {key: value for key, value in line.items() if value is not None} | corefud_to_json(document)


def text_to_json(text: RawText | Prose) -> dict[str, Any]:
    """A text with its words' offsets, as under a line's `raw`."""
    return {"text": text.text, "offsets": _lists(text.offsets)}


def _prose_to_json(prose: Prose) -> dict[str, Any]:
    keys = text_to_json(prose) | {"fixed": sorted(prose.fixed), "in_html": sorted(prose.in_html)}
    languages = [{"start": start, "language": code} for start, code in prose.languages]
    return keys | ({"languages": languages} if languages else {})


def _lists(pairs: Iterable[tuple[int, int]]) -> list[list[int]]:
    return [[start, end] for start, end in pairs]


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    """A document for each line that is not blank. An error names its line."""
    for number, text, _ in lines:
        if text and not text.isspace():
            with located(line=number):
                document = _document(parse_line(text), True, losses)
            yield document
