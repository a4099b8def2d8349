"""The verbs that agree and possessive "her", against GUM's trees: `python -m benchmarks.accuracy.agreement`."""

import argparse
from collections import Counter
from collections.abc import Iterable

from coref_ext.document import Document
from coref_ext.evaluation.attachment import attachment_scores
from coref_ext.formats.conllu.syntax import gold_parse
from coref_ext.resources import read_data
from coref_ext.text.lang.en.agreement import is_possessive, singular_verbs
from coref_ext.text.syntax import SUBJECTS, Syntax


def treebank() -> list[Document]:
    """GUM's dev documents: their words, with the treebank's parse."""
    return [Document(one.sentences).with_labels(parse=gold_parse(one)) for one in read_data("coref://gum-corefud/dev")]


def verbs_of(gold: Syntax, pronoun: int) -> tuple[set[int], set[int]]:
    """The uncontracted verbs that agree with a pronoun: those of its own predicate, and those of later ones."""

    def agreeing(head: int) -> set[int]:
        verbs = [head, *gold.dependents(head, "aux", "aux:pass", "cop")]
        present = [verb for verb in verbs if gold.tags[verb] == "VBP" or gold.words[verb] == "were"]
        return {verb for verb in present if gold.words[verb].isalpha() and gold.words[verb] not in ("got", "ai")}

    if gold.relations[pronoun] not in SUBJECTS or gold.dependents(pronoun, "conj"):
        return set(), set()
    head = gold.heads[pronoun]
    later = [one for one in gold.dependents(head, "conj") if not gold.dependents(one, *SUBJECTS, "csubj", "expl")]
    return agreeing(head), {verb for one in later for verb in agreeing(one)}


def counts(pairs: Iterable[tuple[Document, Document]]) -> Counter[str]:
    """What the rules find from the second parse of each pair, judged by the first."""
    total = Counter[str]()
    for gold, syntax in (map(Syntax, pair) for pair in pairs):
        for place, word in enumerate(map(str.lower, gold.words)):
            if word in ("i", "you", "we", "they"):
                first, later = verbs_of(gold, place)
                found = {verb for verb, form in (singular_verbs(syntax, place) or {}).items() if form != "to"}
                total.update(first=len(first), first_found=len(first & found), wrong=len(found - first - later))
                total.update(later=len(later), later_found=len(later & found))
            elif word == "her":
                verdict = is_possessive(syntax, place)
                total.update(her=1, her_right=verdict == (gold.tags[place] == "PRP$"), her_in_doubt=verdict is None)
    return total


def main() -> None:
    """Parse the documents, and print their attachment scores and the counts."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.agreement", description=__doc__)
    parser.add_argument("--archive", default="coref://english")
    args = parser.parse_args()

    from coref_ext.api import load

    documents = treebank()
    found = [result.document for result in load(args.archive).resolve_all(documents)]  # with the model's own parses
    parses = ([one.labels.parse for one in side if one.labels.parse] for side in (documents, found))
    for name, share in attachment_scores(*parses)._asdict().items():
        print(f"{name}: {share:.1%}")
    for name, count in counts(zip(documents, found, strict=True)).items():
        print(f"{name}: {count:d}")


if __name__ == "__main__":
    main()
