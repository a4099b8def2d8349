"""Other projects' JSON lines, put in our keys: PreCo's, wl-coref's, and the word pieces of mandarjoshi90/coref."""

from itertools import accumulate, groupby, pairwise
from typing import Annotated, Any

from coref_ext.errors import InputError
from coref_ext.formats.checks import shown
from coref_ext.formats.ids import join_part
from coref_ext.formats.json import values
from coref_ext.formats.json.model import Clusters, Sentences, Speakers, Words
from coref_ext.formats.json.types import ListOf, Name, Whole, of, parsed, refuse

_Numbers = Annotated[ListOf[Whole], of("whole numbers")]
_TheirClusters = Annotated[ListOf[Annotated[ListOf[_Numbers], of("mentions")]], of("clusters")]

_SPECIAL_PIECES = ("[CLS]", "[SEP]")
_CONTINUES = "##"


def in_our_keys(line: dict[str, Any]) -> dict[str, Any]:
    """The line itself, unless it is one of theirs."""
    if line.get("cased_words") is not None:
        return _wl_coref(line)
    if line.get("sentences") is None:
        return line
    if line.get("mention_clusters") is not None and line.get("clusters") is None:
        return _preco(line)
    if line.get("subtoken_map") is not None:
        return _word_pieces(line)
    match line["sentences"]:
        case [["[CLS]", *_, "[SEP]"], *_]:
            raise InputError("'sentences' holds word pieces, with no 'subtoken_map' to say which make each word")
    return line


def _numbers(line: dict[str, Any], key: str, count: int, things: str) -> list[int]:
    numbers = parsed(_Numbers, line.get(key), key)
    if len(numbers) != count or any(before > after for before, after in pairwise(numbers)):
        refuse(key, f"a number for each of the {count} {things}, none below the one before", numbers)
    return numbers


def _cut(words: list[str], sentence_numbers: list[int]) -> list[list[str]]:
    pairs = zip(sentence_numbers, words, strict=True)
    return [[word for _, word in sentence] for _, sentence in groupby(pairs, key=lambda pair: pair[0])]


def _preco(line: dict[str, Any]) -> dict[str, Any]:
    """A mention is [sentence, first word, last word + 1]. A sentence of one blank word stands between paragraphs."""
    written: list[list[str]] = parsed(Sentences, line["sentences"], "sentences")
    sentences = [words if "".join(words).strip() else [] for words in written]
    starts = list(accumulate(map(len, sentences), initial=0))

    def span(mention: list[int], key: str) -> list[int]:
        sentence, first, stop = mention if len(mention) == 3 else (-1, 0, 0)
        if not (0 <= sentence < len(sentences) and 0 <= first < stop <= len(sentences[sentence])):
            refuse(key, "[sentence, first word, last word + 1], within that sentence", mention)
        return [starts[sentence] + first, starts[sentence] + stop - 1]

    key = "mention_clusters"
    given = parsed(_TheirClusters, line[key], key)
    clusters = [[span(one, f"{key}[{c}][{m}]") for m, one in enumerate(cluster)] for c, cluster in enumerate(given)]
    return line | {"sentences": sentences, "clusters": clusters}


def _wl_coref(line: dict[str, Any]) -> dict[str, Any]:
    """A span is [first word, last word + 1]."""
    words = parsed(Words, line["cased_words"], "cased_words")
    ours: dict[str, Any] = {"tokens": words, "speakers": line.get("speaker")}
    if line.get("sent_id") is not None:
        ours = {"sentences": _cut(words, _numbers(line, "sent_id", len(words), "words")), "speakers": ours["speakers"]}
    if (name := parsed(Name, line.get("document_id"), "document_id")) is not None:
        ours["id"] = join_part(str(name), parsed(Whole | None, line.get("part_id"), "part_id"))
    key = "clusters" if line.get("span_clusters") is None else "span_clusters"
    if line.get(key) is not None:
        clusters = parsed(_TheirClusters, line[key], key)
        for span in (span for cluster in clusters for span in cluster):
            if len(span) != 2 or not 0 <= span[0] < span[1] <= len(words):
                refuse(key, f"made of spans [first word, last word + 1] within the {len(words)} words", span)
        ours["clusters"] = [[[first, stop - 1] for first, stop in cluster] for cluster in clusters]
    elif line.get("word_clusters"):
        raise InputError("'word_clusters' gives only each mention's head word: the line needs 'span_clusters' too")
    return ours


def _word_pieces(line: dict[str, Any]) -> dict[str, Any]:
    """`sentences` holds segments of pieces. Two maps give each piece's word and sentence. Spans count pieces."""
    segments = parsed(Sentences, line["sentences"], "sentences")
    pieces = [piece for segment in segments for piece in segment]
    word_of, sentence_of = (_numbers(line, key, len(pieces), "pieces") for key in ("subtoken_map", "sentence_map"))
    real = [place for place, piece in enumerate(pieces) if piece not in _SPECIAL_PIECES]
    if marked := next((piece for piece in pieces if len(piece) > 1 and piece[0] in "Ġ▁"), None):
        raise InputError(f"the piece {shown(marked)} is not BERT's, and words can be put together only from BERT's")
    words = [list(places) for _, places in groupby(real, key=word_of.__getitem__)]
    spelt = [pieces[first] + "".join(pieces[one].removeprefix(_CONTINUES) for one in rest) for first, *rest in words]
    ours = line | {"sentences": _cut(spelt, [sentence_of[first] for first, *_ in words])}
    speakers = values.as_speakers(parsed(Speakers | None, line.get("speakers"), "speakers") or [], segments)
    ours["speakers"] = speakers and [speakers[first] for first, *_ in words]
    number = {place: word for word, places in enumerate(words) for place in places}
    for key in "clusters", "predicted_clusters":
        if line.get(key) is not None:
            clusters = values.as_clusters(parsed(Clusters, line[key], key), key, len(pieces))
            if stray := next((span for one in clusters for span in one if not number.keys() >= set(span)), None):
                raise InputError(f"'{key}' has the span {shown(stray)}, which starts or ends on [CLS] or [SEP]")
            ours[key] = [[[number[first], number[last]] for first, last in cluster] for cluster in clusters]
    return ours
