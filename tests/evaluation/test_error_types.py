import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coref_ext.document import Document, Span
from coref_ext.evaluation.error_types import find_mistakes, head
from coref_ext.evaluation.pairing import Pair


def parse(text):
    """Words and clusters from text like `[1 Mara ] said [1 she ] won`."""
    words, clusters, opened = [], {}, []
    for token in text.split():
        if re.fullmatch(r"\[\d", token):
            opened.append((token, len(words)))
        elif token == "]":
            label, first = opened.pop()
            clusters.setdefault(label, []).append(Span(first, len(words) - 1))
        else:
            words.append(token)
    return words, list(clusters.values())


@pytest.mark.parametrize(
    ("key", "response", "expected"),
    [
        ("[1 Mara ] said [1 she ] won", "[2 Mara ] said [2 she ] won", []),
        (
            "[1 the dog 's ] bowl is [1 its ]",
            "the [1 dog ] 's bowl is [1 its ]",
            ["span_error: “dog” should be “the dog 's”"],
        ),
        (
            "[1 a map of Peru ] , [1 it ]",
            "[1 a map ] of Peru , [1 it ]",
            ["span_error: “a map” should be “a map of Peru”"],
        ),
        (
            "[1 Mara ] [2 Ines ] [1 she ] [2 her ]",
            "[1 Mara ] [1 Ines ] [1 she ] [1 her ]",
            ["conflated_entities: “Ines”, “her” should be apart from “Mara”"],
        ),
        (
            "[1 she ] [1 her ] [1 Mara ] [1 herself ]",
            "[1 she ] [1 her ] [2 Mara ] [2 herself ]",
            ["divided_entity: “she”, “her” should be joined to “Mara”"],
        ),
        (
            "[1 Rex ] [1 he ] it",
            "[1 Rex ] [1 he ] [1 it ]",
            ["extra_mention: “it”, linked to “Rex”, is not in the key"],
        ),
        (
            "[1 Rex ] [1 he ] [1 dog ]",
            "[1 Rex ] [1 he ] dog",
            ["missing_mention: “dog”, a mention of “Rex”, was not found"],
        ),
        ("rain snow", "[1 rain ] [1 snow ]", ["extra_entity: the key has no entity “rain”, “snow”"]),
        ("[1 rain ] [1 it ]", "rain it", ["missing_entity: the entity “rain”, “it” was not found"]),
        (
            "[1 rain ] snow",
            "rain [1 snow ]",
            ["missing_entity: the entity “rain” was not found", "extra_entity: the key has no entity “snow”"],
        ),
        # A pronoun alone does not make an entity found, though it must still be taken from the wrong one.
        (
            "[1 Rex ] [1 dog ] [1 he ] [2 Tom ] [2 him ]",
            "Rex dog [2 he ] [2 Tom ] [2 him ]",
            [
                "missing_entity: the entity “Rex”, “dog”, “he” was not found",
                "conflated_entities: “he” should be apart from “Tom”",
            ],
        ),
        # The mention that stands for the cluster is not counted, even where it is the missing one.
        (
            "[1 Rex ] [1 he ] [1 him ]",
            "Rex [1 he ] [1 him ]",
            ["divided_entity: “he”, “him” should be joined to “Rex”"],
        ),
        # Two candidates share the head, so neither is a span error.
        (
            "[1 Rex ] [1 he ] [1 big red dog ]",
            "[1 Rex ] [1 he ] big [1 red [1 dog ] ]",
            [
                "missing_mention: “big red dog”, a mention of “Rex”, was not found",
                "extra_mention: “red dog”, linked to “Rex”, is not in the key",
                "extra_mention: “dog”, linked to “Rex”, is not in the key",
            ],
        ),
    ],
)
def test_each_rule(key, response, expected):
    (words, key), (_, response) = parse(key), parse(response)
    document = Document([words])
    mistakes = find_mistakes(Pair("a", document, key, response))
    assert [f"{mistake.type}: {mistake.describe(document)}" for mistake in mistakes] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [("Mara 's old car", "car"), ("Mara , my aunt ,", "Mara"), ("that man who left", "man"), ('" Dune "', "Dune")],
)
def test_heads(text, expected):
    words = text.split()
    assert words[head(words, Span(0, len(words) - 1)).first] == expected


SPANS = st.builds(lambda first, width: Span(first, first + width), st.integers(0, 5), st.integers(0, 2))
CLUSTERS = st.dictionaries(SPANS, st.integers(0, 2), max_size=8).map(
    lambda labels: [[span for span in labels if labels[span] == label] for label in set(labels.values())]
)


@given(CLUSTERS, CLUSTERS)
def test_there_are_errors_exactly_when_the_sides_differ(key, response):
    document = Document([["the", "dog", "of", "it", "she", ",", "Mara", "'s"]])
    assert bool(find_mistakes(Pair("a", document, key, response))) == (
        set(map(frozenset, key)) != set(map(frozenset, response))
    )
    assert not find_mistakes(Pair("a", document, key, [cluster[::-1] for cluster in key[::-1]]))
