"""The figures in docs/results/text.md. `pytest -s` prints them."""

from bisect import bisect_right

from coref_ext.rewriting.rewriter import rewrite
from coref_ext.text.tokenize import tokenize


def f1(gold, found):
    return 2 * len(gold & found) / (len(gold) + len(found))


def inner_starts(document):
    return [document.source.raw.offsets[index][0] for index in document.sentence_bounds[1:-1]]


def test_raw_text_splits_as_the_corpus_does(ontogum_gold):
    gold_words, found_words, gold_starts, found_starts, reachable = set(), set(), set(), set(), []
    for number, (gold, _) in enumerate(ontogum_gold["dev"]):
        found = tokenize(gold.source.raw.text)
        starts = inner_starts(found)
        gold_words |= {(number, offsets) for offsets in gold.source.raw.offsets}
        found_words |= {(number, offsets) for offsets in found.source.raw.offsets}
        gold_starts |= {(number, start) for start in inner_starts(gold)}
        found_starts |= {(number, start) for start in starts}
        lefts, rights = map(set, zip(*found.source.raw.offsets, strict=True))
        for start, end in (gold.characters(span) for cluster in gold.clusters for span in cluster):
            in_one_sentence = bisect_right(starts, start) == bisect_right(starts, end - 1)
            reachable.append(start in lefts and end in rights and in_one_sentence)
    tokens, sentences = f1(gold_words, found_words), f1(gold_starts, found_starts)
    print(f"\ntoken F1 {tokens:.2%}, sentence F1 {sentences:.2%}, mentions {sum(reachable)} of {len(reachable)}")
    assert tokens > 0.995
    assert sentences > 0.93
    assert sum(reachable) / len(reachable) > 0.995


def test_gold_clusters_rewrite_most_gendered_pronouns(ontogum_gold):
    def count(document):
        return sum(word.lower() in ("he", "she", "him", "his", "her") for word in document.words)

    documents = [document for document, _ in ontogum_gold["train"][::4]]
    left = sum(count(tokenize(rewrite(document, document.clusters))) for document in documents)
    assert left < 0.15 * sum(map(count, documents))
