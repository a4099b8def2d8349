"""Judges replacements against the labels, and one labelling against another."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, NamedTuple

from more_itertools import map_reduce
from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from benchmarks.accuracy.genres.documents import GENRES, Text
from benchmarks.accuracy.genres.labels import Item, Label
from benchmarks.accuracy.genres.prose import PRONOUNS, plain

if TYPE_CHECKING:
    from coref_ext import Resolver

_DETERMINER = re.compile(r"^(?:the|an?|this|that|these|those) ")
# What follows a phrase's head noun starts with one of these.
_AFTER_HEAD = re.compile(r" (?:of|in|on|at|for|with|without|from|to|by|under|about|that|which|who|whose|,|\() ")
_LONGEST_MODIFIER = 200  # characters
_INNER_PRONOUNS = {*PRONOUNS.split(), "my", "your", "our"}


def _normal(name: str) -> str:
    """Words with one space between: "The **Court's**" gives "court"."""
    name = re.sub(r"\s*'s?\W*$", "", plain(name))
    words = " ".join(re.findall(r"\w+|[,(]", re.sub(r"\banother\b", "other", name)))
    return _DETERMINER.sub("", words).strip(" ,(")


def names_match(written: str, labelled: str) -> bool:
    """Whether `written` is the labelled name, or that name without some of the modifiers round its head."""
    written, labelled = _normal(written), _normal(labelled)
    core = _AFTER_HEAD.split(labelled)[0]
    forms = [labelled.split()]
    if not re.search(r"\b(?:and|or)\b", core) and not re.search(r", .*\b(?:and|or)\b", labelled):
        starts = range(len(core.split()))
        forms += [phrase.split()[start:] for phrase in (labelled, core) for start in starts]
    return any(re.fullmatch(_pattern(form), written) for form in forms)


def _pattern(words: list[str]) -> str:
    """A pronoun inside a name may itself be replaced: "her son" is also "Ann's son"."""
    return " ".join(f"(?:{word}|.+ s)" if word in _INNER_PRONOUNS else re.escape(word) for word in words)


def _names(label: Label, text: str) -> list[str]:
    return list(dict.fromkeys(text[start:end] for start, end in label.names))


def is_right(written: str, label: Label, text: str) -> bool:
    """Whether `written` matches a labelled name, alone or with the modifier that follows that name in the text."""
    names = _names(label, text)
    for start, end in label.names:
        following = text[end : end + _LONGEST_MODIFIER]
        if _AFTER_HEAD.match(re.sub(r"\s+", " ", plain(following)).replace("(", "( ")):
            names += [text[start : end + word.end()] for word in re.finditer(r"\w+", following)]
    return any(names_match(written, name) for name in names)


class Outcome(NamedTuple):
    """What became of one pronoun. `written` is None where it was left alone."""

    item: Item
    document: Text
    label: Label
    written: str | None

    @property
    def is_right(self) -> bool:
        return self.written is not None and is_right(self.written, self.label, self.document.text)

    def __str__(self) -> str:
        text, start, end = self.document.text, self.item.start, self.item.end
        context = f"{text[max(start - 300, 0) : start]}{{{{{text[start:end]}}}}}{text[end : end + 100]}"
        wanted = f"none: {self.label.none}" if self.label.none else "; ".join(_names(self.label, text))
        lines = [f"{self.item.number} {self.document.id}", context, f"wrote: {self.written}", f"label: {wanted}"]
        return "\n    ".join(" ".join(line.split()) for line in lines)


def outcomes(
    resolver: "Resolver", documents: Mapping[str, Text], items: Iterable[Item], labels: Mapping[int, Label]
) -> Iterator[Outcome]:
    """Resolve the documents that have these items, each whole, and find the edit of each pronoun."""
    own = map_reduce(items, lambda item: item.document)
    results = resolver.resolve_all({"text": documents[id].text, "format": documents[id].format} for id in own)
    for id, result in zip(own, results, strict=True):
        edits = result.edits()
        for item in own[id]:
            written = next((edit.text for edit in edits if edit.start < item.end and item.start < edit.end), None)
            yield Outcome(item, documents[id], labels[item.number], written)


def _share(count: int, total: int) -> str:
    if not total:
        return "-"
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({count}/{total}; {100 * low:.0f}-{100 * high:.0f})"


def score_table(found: list[Outcome]) -> str:
    """A Markdown table with a row for each genre and one for all. The intervals are Wilson's, at 95%."""
    rows = [["Genre", "Right", "Covered", "Replaced", "Wrong name", "Had no name", "Unclear, replaced"], ["---"] * 7]
    for genre in [*GENRES, "all"]:
        own = [one for one in found if genre in (one.document.genre, "all")]
        unclear = [one.written is not None for one in own if one.label.none == "unclear"]
        named = [one.written is not None for one in own if not one.label.none]
        nameless = sum(one.written is not None for one in own if one.label.none not in (None, "unclear"))
        right, replaced = sum(one.is_right for one in own), sum(named)
        shares = _share(right, replaced + nameless), _share(right, len(named)), _share(replaced, len(named))
        rows.append([genre, *shares, str(replaced - right), str(nameless), f"{sum(unclear)}/{len(unclear)}"])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def agreement(pairs: list[tuple[str, Label, Label]]) -> str:
    """How far two labellings agree, given each item's text and two labels. What either calls unclear is left out."""
    clear = [(text, a, b) for text, a, b in pairs if "unclear" not in (a.none, b.none)]
    first, second = [bool(a.none) for _, a, _ in clear], [bool(b.none) for _, _, b in clear]
    alike = sum(a == b for a, b in zip(first, second, strict=True))
    kinds = [a.none == b.none for _, a, b in clear if a.none and b.none]
    named = [(text, a, b) for text, a, b in clear if a.names and b.names]
    same = [
        any(is_right(name, one, text) for one, other in ((a, b), (b, a)) for name in _names(other, text))
        for text, a, b in named
    ]
    accepted = [is_right(text[slice(*b.names[1])], a, text) for text, a, b in named]
    return (
        f"Labelled twice: {len(pairs)}, of which unclear to either: {len(pairs) - len(clear)}\n"
        f"None or not: {_share(alike, len(clear))}, kappa {cohen_kappa_score(first, second):.2f}\n"
        f"The same kind, where both say none: {_share(sum(kinds), len(kinds))}\n"
        f"The same referent, where both name one: {_share(sum(same), len(same))}\n"
        f"The second's best name is right by the first's label: {_share(sum(accepted), len(accepted))}"
    )
