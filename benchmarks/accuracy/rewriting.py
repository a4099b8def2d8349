"""How often a pronoun is given a right name, at each `min_confidence`: `python -m benchmarks.accuracy.rewriting`."""

import argparse
import re
from collections.abc import Iterable, Iterator

from coref_ext.document import Document
from coref_ext.resolution import Resolution
from coref_ext.resources import read_data
from coref_ext.rewriting.options import DEFAULT_MIN_CONFIDENCE
from coref_ext.text.lang.word_lists import word_set

THIRD_PERSON = word_set("he him his she her hers it its they them their theirs")
THRESHOLDS = sorted({0, 0.3, 0.5, 0.7, 0.9, DEFAULT_MIN_CONFIDENCE})
_OPENERS = word_set("a an the this that these those my your our his her its their")


def bare(name: str) -> str:
    """A name's words between spaces, in lower case, without what rewriting adds or changes: markers and an article."""
    words = re.findall(r"\w+", re.sub(r"['’]s\b", "", name.lower()))
    return f" {' '.join(words[1:] if len(words) > 1 and words[0] in _OPENERS else words)} "


def right_names(gold: Document) -> dict[int, list[str]]:
    """For each pronoun that the key gives some other kind of mention, by its first character: those mentions."""
    names: dict[int, list[str]] = {}
    for cluster in gold.clusters or []:
        pronouns = [span for span in cluster if gold.text_of(span).lower() in THIRD_PERSON]
        if others := [bare(gold.text_of(span)) for span in cluster if span not in pronouns]:
            names |= {gold.characters(span)[0]: others for span in pronouns}
    return names


def is_among(text: str, names: Iterable[str]) -> bool:
    """Whether the words of `text` hold, or are held in, one of a pronoun's `right_names`."""
    written = bare(text)
    return any(written in name or name in written for name in names)


def judged(gold: Document, result: Resolution) -> Iterator[tuple[float, bool]]:
    """Each replaced pronoun's confidence, and whether its new words are among its entity's mentions."""
    names, text = right_names(gold), gold.as_text.text
    for edit in result.edits(min_confidence=0):
        if text[edit.start : edit.end].lower() in THIRD_PERSON:
            yield edit.confidence, is_among(edit.text, names.get(edit.start, []))


def table(pairs: Iterable[tuple[Document, Resolution]]) -> Iterator[str]:
    """Markdown rows: at each threshold, the pronouns replaced, and their precision and recall."""
    verdicts: list[tuple[float, bool]] = []
    wanted = 0
    for gold, result in pairs:
        verdicts += judged(gold, result)
        wanted += len(right_names(gold))
    yield "| `min_confidence` | Replaced | Right, % | Covered, % |\n|---|---|---|---|"
    for least in THRESHOLDS:
        made = [is_right for confidence, is_right in verdicts if confidence >= least]
        label = f"{least} (the default)" if least == DEFAULT_MIN_CONFIDENCE else least
        right, covered = (100 * sum(made) / max(total, 1) for total in (len(made), wanted))
        yield f"| {label} | {len(made)} | {right:.1f} | {covered:.1f} |"


def main() -> None:
    """Resolve the documents, and print the table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.rewriting", description=__doc__)
    parser.add_argument("--archive", default="coref://english")
    parser.add_argument("--data", default="coref://ontogum/dev", help="any labelled documents")
    args = parser.parse_args()

    from coref_ext.api import load

    documents = list(read_data(args.data))
    print(*table(zip(documents, load(args.archive).resolve_all(documents), strict=True)), sep="\n")


if __name__ == "__main__":
    main()
