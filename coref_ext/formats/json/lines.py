"""JSON lines: a document to a line, as raw text, words, sentences or utterances."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

from coref_ext.common import limits
from coref_ext.document import Cluster, Document, RawText, Source
from coref_ext.errors import InputError
from coref_ext.formats.checks import SURROGATE, check_count, check_words, shown, without_repeats
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.ids import genre_of
from coref_ext.formats.json import values
from coref_ext.formats.json.corefud import corefud_to_json, with_corefud
from coref_ext.formats.json.dialects import in_our_keys
from coref_ext.formats.json.entities import with_entities
from coref_ext.formats.json.types import refuse
from coref_ext.formats.lines import Line
from coref_ext.markup.files import format_of
from coref_ext.markup.reading import FORMATS, check_length, check_model_limit, read_text, read_utterances
from coref_ext.text.lang import language_code

_FORMS = ("document", "text", "tokens", "sentences", "utterances")


def parse_line(text: str, *, names_line: bool = False) -> object:
    """`names_line` is for a text of several lines, where an error should say which."""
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
    level: list[Any] = [[value]]
    for _ in range(limits.MAX_JSON_NESTING + 1):
        children = (child for parent in level for child in (parent.values() if type(parent) is dict else parent))
        level = [child for child in children if type(child) in (list, dict)]
        if not level:
            return value
    raise too_deep


def _without_repeated_keys(pairs: list[tuple[str, object]]) -> dict[str, object]:
    result: dict[str, object] = {}
    for key, value in pairs:
        if key in result:
            raise InputError(f"the key {shown(key)} is given twice")
        result[key] = value
    return result


def format_line(value: object) -> str:
    """JSON on one line, with text left readable. Only what UTF-8 or a line cannot hold is escaped."""
    text = json.dumps(value, ensure_ascii=False)
    for line_break in "\x85\u2028\u2029":
        text = text.replace(line_break, f"\\u{ord(line_break):04x}")
    return SURROGATE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def document_from_json(value: object, *, gold: bool = True, max_words: int | None = None) -> Document:
    """The document of one parsed line. With `gold=False`, its `clusters` are not looked at.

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
    # Tables that are saved as JSON lines have null for what a row lacks.
    given = {key: entry for key, entry in value.items() if entry is not None}
    language = language_code(values.as_string(given["language"], "language")) if given.get("language") else None
    if language == "en" and "entities" in given and not gold:
        language = None  # predict's output names the language of most blocks, and not of all
    document = _words(value, given, language, max_words)
    check_words(document.words)
    words = len(document.words)
    id_key = "id" if "id" in given else "doc_key"
    id = values.as_name(given.get(id_key), id_key)
    known: dict[str, Any] = {
        "id": id,
        "language": language,
        "genre": values.as_string(given.get("genre", ""), "genre") or genre_of(id),
        "sentences": [sentence for sentence in document.sentences if sentence],
        "clusters": _clusters(given, words, losses) if gold else None,
    }
    if "conll_header" in given:
        known["conll_header"] = values.as_string(given["conll_header"], "conll_header")
    if "speakers" in given:
        if "utterances" in given:
            raise InputError("'speakers' cannot go with 'utterances', which name their own speakers")
        known["speakers"] = values.as_speakers(given["speakers"], document.sentences)
    if "mentions" in given:
        known["mentions"] = sorted(set(values.as_spans(given["mentions"], "mentions", words)))
    if "has_sentences" in given and len(document.sentences) <= 1:
        known["has_sentences"] = values.as_boolean(given["has_sentences"], "has_sentences")
    if "characters" in given and not isinstance(given["characters"], int):  # some tables count a text's characters
        known["cast"] = values.as_cast(given["characters"])
    if document.source.raw is None:
        known |= _layout(given, document)
    if gold:
        known["findings"] = {key: given[key] for key in ("entities", "quotations") if key in given} or None
    elif "raw" in known and "entities" in given:
        known |= _read_again(known["raw"], known.get("format", "text"), language)
    if "pronoun_choice" in given:
        known["pronoun_choice"] = values.as_pronoun_choice(given["pronoun_choice"], words)
    source = {key: known.pop(key) for key in vars(document.source) if key in known}
    labels = {key: known.pop(key) for key in vars(document.labels) if key in known}
    document = document.with_conll(header=known.pop("conll_header", None))
    document = replace(document, **known).with_source(**source).with_labels(**labels)
    if gold and "entities" in given:
        document = with_entities(document, given["entities"], losses)
    return with_corefud(document, given, gold, losses)


def _layout(given: dict[str, Any], document: Document) -> dict[str, Any]:
    """What `document_to_json` keeps of the text that given words were cut from."""
    known: dict[str, Any] = {}
    if isinstance(given.get("raw"), dict):
        if isinstance(given.get("prose"), dict):
            known["prose"] = values.as_prose(given["prose"], document.words)
        may_be_marked_up = "prose" in known or "entities" in given  # predict's output gives no prose
        known["raw"] = values.as_raw_text(given["raw"], document.words, spelt_alike=not may_be_marked_up)
    if "blocks" in given:
        known["blocks"] = values.as_blocks(given["blocks"], document)
    if given.get("format") in FORMATS:
        known["format"] = given["format"]
    return known


def _read_again(raw: RawText, format: str, language: str | None) -> dict[str, Any]:
    """The layout that a predicted line leaves out, so that it can be predicted on again."""
    again = read_text(raw.text, format, language)
    return {"sentences": again.sentences, **vars(again.source)} if again.source.raw == raw else {}


def _words(value: dict[str, Any], given: dict[str, Any], language: str | None, max_words: int | None) -> Document:
    forms = [form for form in _FORMS if form in given] or [form for form in _FORMS if form in value][:1]
    if not forms and "error" in given:
        place = f" for line {shown(given['line'])} of its input" if "line" in given else ""
        raise InputError(f"this is no document, but the error that predict gave{place}: {shown(given['error'])}")
    if not forms:
        wanted = ", ".join(f"'{form}'" for form in _FORMS)
        raise InputError(f"a line needs one of {wanted}, and this one has the keys {shown(list(value))}")
    if len(forms) > 1:
        raise InputError(f"a line gives its words once, and this one has both '{forms[0]}' and '{forms[1]}'")
    form = forms[0]
    content = value[form]
    if form == "sentences":
        sentences = values.as_list(content, form, "lists of words")
        check_count(len(sentences), limits.MAX_DOCUMENT_WORDS, "sentences")
        return Document([values.as_words(words, f"{form}[{place}]") for place, words in enumerate(sentences)])
    if form == "tokens" or (form == "document" and isinstance(content, list | tuple)):
        words = values.as_words(content, form)
        if form == "document" and "clusters" not in given and _are_texts(words):
            raise InputError(
                f"a list is read as one text's words, but {shown(words)} looks like several texts: give each a line of "
                'its own or, in Python, call resolve_all. If these are words, give them as {"tokens": [...]}'
            )
        if "sentence_starts" in given:
            return Document(values.as_sentences(given["sentence_starts"], words))
        return Document([words], source=Source(has_sentences=False))
    format = values.as_string(given.get("format", ""), "format")
    # Spans that come with no format count every word of the text, its markup too.
    keeps_all = not format and any(given.get(key) for key in ("clusters", "predicted_clusters", "mentions"))
    if form == "utterances":
        return _utterances(content, None if keeps_all else format or "text", language, max_words)
    if not isinstance(content, str):
        refuse(form, "a string" if form == "text" else "a string or a list of words", content)
    if not format and not keeps_all:
        check_length(content)
        format = format_of(content.removeprefix("\ufeff"))
    check_model_limit(content, format or "text", max_words)
    return (
        tokenized(content, language).with_source(format="text") if keeps_all else read_text(content, format, language)
    )


def _are_texts(words: list[str]) -> bool:
    """A word may hold a space, as "New York" does, but few do."""
    spaced = [word for word in words if len(word.split(maxsplit=1)) > 1]
    return bool(spaced) and (2 * len(spaced) >= len(words) or any(len(word.split()) > 4 for word in spaced))


def tokenized(text: str, language: str | None = None) -> Document:
    """Raw text as words. Text that is plainly past the limits is refused before the slow work."""
    check_length(text)
    from coref_ext.text.tokenize import tokenize

    return tokenize(text, language)


def _utterances(value: object, format: str | None, language: str | None, max_words: int | None) -> Document:
    pairs = []
    for place, entry in enumerate(values.as_list(value, "utterances", "objects with 'speaker' and 'text'")):
        key = f"utterances[{place}]"
        utterance = values.as_object(entry, key, "text")
        speaker = values.as_speaker(utterance.get("speaker"), f"{key}.speaker")
        pairs.append((speaker, values.as_string(utterance["text"], f"{key}.text")))
    check_model_limit("\n\n".join(text for _, text in pairs), format or "text", max_words)
    if format is not None:
        return read_utterances(pairs, format, language)
    check_length("\n".join(text for _, text in pairs))
    from coref_ext.text.tokenize import tokenize_utterances

    return tokenize_utterances(pairs, language).with_source(format="text")


def _clusters(given: dict[str, Any], words: int, losses: Losses) -> list[Cluster] | None:
    key = "clusters"
    if "predicted_clusters" in given:  # e2e-coref's output
        if given.get(key, []) == []:
            key = "predicted_clusters"
        else:
            losses.add("documents whose 'clusters' were read, and not their 'predicted_clusters'")
    return without_repeats(values.as_clusters(given[key], key, words), losses) if key in given else None


def document_to_json(document: Document) -> dict[str, Any]:
    """All that is known of the document, as `document_from_json` reads it."""
    result: dict[str, Any] = {} if document.id is None else {"id": document.id}
    result["sentences"] = document.sentences
    if document.clusters is not None:
        result["clusters"] = [[list(span) for span in cluster] for cluster in document.clusters]
    if document.speakers is not None:
        result["speakers"] = [document.speakers[start:stop] for start, stop in pairwise(document.sentence_bounds)]
    if document.genre is not None:
        result["genre"] = document.genre
    if document.language is not None:
        result["language"] = document.language
    if document.conll.header is not None:
        result["conll_header"] = document.conll.header
    if document.mentions is not None:
        result["mentions"] = [list(span) for span in document.mentions]
    if not document.source.has_sentences:
        result["has_sentences"] = False
    if document.source.raw is not None:
        result["raw"] = {
            "text": document.source.raw.text,
            "offsets": [list(pair) for pair in document.source.raw.offsets],
        }
    if (prose := document.source.prose) is not None:
        result["prose"] = {
            "text": prose.text,
            "offsets": [list(pair) for pair in prose.offsets],
            "fixed": sorted(prose.fixed),
            "in_html": sorted(prose.in_html),
        }
        if prose.languages:
            result["prose"]["languages"] = [{"start": start, "language": code} for start, code in prose.languages]
    if document.source.format is not None:
        result["format"] = document.source.format
    if document.source.blocks is not None:
        result["blocks"] = [block._asdict() for block in document.source.blocks]
    if document.cast is not None:
        result["characters"] = [{"name": name, "aliases": list(aliases)} for name, aliases in document.cast]
    if (choice := document.labels.pronoun_choice) is not None:
        names = [list(span) for span in choice.names]
        result["pronoun_choice"] = {"pronoun": list(choice.pronoun), "names": names, "refers": list(choice.refers)}
    return result | corefud_to_json(document)


def read(lines: Iterable[Line], source: str, losses: Losses) -> Iterator[Document]:
    for number, text, _ in lines:
        if text and not text.isspace():
            try:
                document = _document(parse_line(text), True, losses)
            except InputError as error:
                raise InputError(error.cause, line=number) from None
            yield document
