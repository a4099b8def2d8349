"""`--match` against the CRAC shared tasks' own scorer."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest

from coref_ext.cli.inputs import read_pairs
from coref_ext.document import Span
from coref_ext.evaluation.report import score_report
from coref_ext.formats.conllu.nodes import node_clusters, with_node_clusters
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from tests.conftest import public_data

pytestmark = pytest.mark.filterwarnings("ignore::coref_ext.errors.DataWarning")
MATCHES = pytest.mark.parametrize("match", ["exact", "partial", "head"])


def differences(official_scores, key, response, **settings):
    (pairs,) = read_pairs(str(key), str(response), **settings)
    ours = score_report(pairs)
    return [
        (response.name, name, tuple(ours[name].values()), theirs)
        for name, theirs in official_scores(key, response, **settings).items()
        if tuple(ours[name].values()) != pytest.approx(theirs, abs=1e-6)
    ]


@MATCHES
@pytest.mark.parametrize(("singletons", "zeros"), [(True, "linear"), (False, "dependent"), (True, "dependent")])
def test_the_scorers_own_cases(official_scores, match, singletons, zeros):
    responses = sorted(public_data("../peers/corefud-scorer/tests/tests-corefud").rglob("*.response"))
    found, compared = [], 0
    for response in responses:
        key = response.with_name(response.stem.rpartition("-")[0] + ".key")
        with suppress(ZeroDivisionError):  # the scorer's, on a zero that has no dependency
            found += differences(official_scores, key, response, match=match, singletons=singletons, zeros=zeros)
            compared += 1
    assert (found, compared > 80) == ([], True)


def spoilt(document, chance):
    """Some mentions go, some move to another entity, and some shrink to their head."""
    clusters = node_clusters(document)
    made, seen = [[] for _ in clusters], set()
    for number, cluster in enumerate(clusters):
        for mention in cluster:
            if chance.random() < 0.3:
                mention = mention._replace(parts=(Span(mention.head, mention.head),))
            if chance.random() < 0.85 and mention.parts not in seen:
                seen.add(mention.parts)
                made[number if chance.random() < 0.8 else chance.randrange(len(made))].append(mention)
    return with_node_clusters(replace(document, clusters=[]), [one for one in made if one])


@MATCHES
def test_spoilt_spanish_with_its_zeros(official_scores, corpora, tmp_path, match):
    documents = read_data(corpora / "corefud/CorefUD_Spanish-AnCora")
    keys, chance = [next(documents) for _ in range(8)], random.Random(0)
    assert sum(len(one.conll.empty_nodes or []) for one in keys) > 20
    write_file(keys, key := tmp_path / "key.conllu")
    write_file([spoilt(one, chance) for one in keys], response := tmp_path / "response.conllu")
    assert 0.3 < official_scores(key, response, match)["b_cubed"][2] < 0.9
    assert differences(official_scores, key, response, match=match, singletons=False) == []
