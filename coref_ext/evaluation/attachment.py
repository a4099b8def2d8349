"""How well a parse matches the gold one."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from coref_ext.document import Parse


class Attachment(NamedTuple):
    """The shares of words, punctuation too, with the right tag, the right head, and the right head and relation."""

    tags: float
    unlabelled: float
    labelled: float


def attachment_scores(gold: Iterable[Parse], found: Iterable[Parse]) -> Attachment:
    """The scores over all the words of these parses."""
    tags, heads, relations = (
        np.array(one) == other for one, other in zip(*map(Parse.join, (gold, found)), strict=True)
    )
    return Attachment(float(tags.mean()), float(heads.mean()), float((heads & relations).mean()))
