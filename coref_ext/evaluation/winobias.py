"""WinoBias (Zhao et al. 2018): CoNLL F1 where the answer follows a gender stereotype, and where it does not."""

import re
from collections import defaultdict
from collections.abc import Mapping

from coref_ext.evaluation.metrics import Tally

# As in nw/dev_type1/not_stereotype//0.
_ID = re.compile(r"(?:dev|test)_(?P<type>type[12])/(?P<anti>not_)?stereotype/")


def winobias_summary(tallies: Mapping[str, Tally]) -> dict[str, dict[str, float | None]] | None:
    """`pro`, `anti` and their `gap`, overall and by sentence type; None unless every id is one of WinoBias's."""
    groups: dict[str, dict[str, Tally]] = defaultdict(lambda: defaultdict(Tally.empty))
    for name, tally in tallies.items():
        if not (found := _ID.search(name)):
            return None
        for group in "overall", found["type"]:
            groups[group]["anti" if found["anti"] else "pro"] += tally
    summary = {}
    for group, sides in sorted(groups.items()):
        pro, anti = (sides[side].conll_f1 if side in sides else None for side in ("pro", "anti"))
        summary[group] = {"pro": pro, "anti": anti, "gap": None if pro is None or anti is None else pro - anti}
    return summary
