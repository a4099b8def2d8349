"""Agreement against GUM's syntax, for the figure in docs/results/text.md. `pytest -s` prints it."""

import re
from collections import Counter

import conllu

from coref_ext.text.lang.en.agreement import singular_verbs


def verbs_of_subjects(tokens):
    """Each "I", "you", "we" or "they" that is a whole subject, with the uncontracted verbs that agree with it."""

    def children(head, *relations):
        return [token for token in tokens if token["head"] == head["id"] and token["deprel"].split(":")[0] in relations]

    def agreeing(head):
        verbs = [head, *children(head, "aux", "cop")]
        present = [verb for verb in verbs if verb["xpos"] == "VBP" or verb["form"] == "were"]
        return {verb["id"] - 1 for verb in present if verb["form"].isalpha() and verb["form"] not in ("got", "ai")}

    for token in tokens:
        is_subject = token["deprel"].startswith("nsubj") and not children(token, "conj")
        if is_subject and token["form"].lower() in ("i", "you", "we", "they"):
            head = tokens[token["head"] - 1]
            later = [one for one in children(head, "conj") if not children(one, "nsubj", "csubj", "expl")]
            yield token["id"] - 1, agreeing(head), set().union(*map(agreeing, later))


def test_the_verbs_that_agree_are_those_of_the_treebank(corpora):
    listing = (corpora / "gum" / "splits.md").read_text(encoding="utf-8")
    names = re.findall(r"GUM_\w+", listing.split("## dev\n")[1].split("##")[0])
    counts = Counter()
    for path in (path for name in names if (path := corpora / "gum" / "dep" / f"{name}.conllu").exists()):
        for sentence in conllu.parse(path.read_text(encoding="utf-8")):
            tokens = [token for token in sentence if isinstance(token["id"], int)]
            for subject, first, later in verbs_of_subjects(tokens):
                changes = singular_verbs([token["form"] for token in tokens], subject)
                found = {place for place, verb in changes if verb != "to"}
                counts.update(first=len(first), first_found=len(first & found), wrong=len(found - first - later))
                counts.update(later=len(later), later_found=len(later & found))
    print(f"\n{dict(counts)}")
    assert counts["first_found"] > 0.95 * counts["first"] > 300
    assert counts["later_found"] > 0.5 * counts["later"]
    assert counts["wrong"] < 0.04 * counts["first"]
