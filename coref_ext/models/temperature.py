"""Fitting the temperature that makes `confidence` a probability."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from scipy.optimize import minimize_scalar

from coref_ext.dataset_readers.passage import Passage
from coref_ext.decoding.clusters import link_probabilities
from coref_ext.entities.grouping import DecodedSpans
from coref_ext.errors import CorefError
from coref_ext.evaluation.calibration import Judged, brier_score, calibration_error, judged_mentions
from coref_ext.models.resolver import CorefResolver

LOWEST, HIGHEST = 0.25, 8.0


@torch.no_grad()
def fit_temperature(model: CorefResolver, passages: Iterable[Passage]) -> dict[str, float]:
    """Give `model` the temperature with the best Brier score on these labelled passages, and report it."""
    before, model.temperature = model.temperature, HIGHEST  # so that no probability rounds to 0 or 1
    linked = [one for passage in passages for one in model.run([passage]).linked(model.singleton_threshold)]

    def judged(temperature: float) -> list[Judged]:
        groupings = ((one.document, model.entity_builder(_cooled(one, temperature))) for one in linked)
        return [
            mention
            for document, found in groupings
            for mention in judged_mentions(document.clusters or [], found.clusters, found.confidences)
        ]

    if not judged(before):
        raise CorefError("the model links nothing in these documents, so there is no confidence to calibrate")
    best = minimize_scalar(lambda value: brier_score(judged(value)), bounds=(LOWEST, HIGHEST), options={"xatol": 0.02})
    model.temperature = round(float(best.x), 1)
    return {
        "temperature": model.temperature,
        "calibration_error": calibration_error(judged(model.temperature)),
        "calibration_error_before": calibration_error(judged(before)),
    }


def _cooled(linked: DecodedSpans, temperature: float) -> DecodedSpans:
    """Links that were predicted at `HIGHEST`, as they would be at `temperature`. A score is its log odds against ε."""
    links, tiny = linked.links, np.finfo(np.float32).eps
    with np.errstate(divide="ignore"):
        scores = HIGHEST * np.log(links.probabilities / (1 - links.probabilities.sum(1, keepdims=True)).clip(tiny))
    return replace(linked, links=links._replace(probabilities=link_probabilities(scores, temperature)))
