"""CorefUD's `Entity` attribute: `(e5-person-2` opens a mention, `e5)` closes it, and `e5[1/2]` is one of its parts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from urllib.parse import unquote

from coref_ext.document import NodeMention, Span
from coref_ext.formats.brackets import OpenMentions, brackets_in_order, parse_brackets, without_crossing
from coref_ext.formats.conllu.nodes import NodeCluster, joined
from coref_ext.formats.data_loss import Losses

USUAL_FIELDS = "eid-etype-head-other"
_OLD_NAMES = {"GRP": "eid", "entity": "etype"}  # GRP's ids hold for one document, and eid's for a whole file
_PART = re.compile(r"(.*)\[([0-9]+)/([0-9]+)\]")
_NOT_IN_A_FIELD = re.compile(r"[-%()|\[\]=\s]")


def _names(fields: str) -> list[str]:
    return [_OLD_NAMES.get(name, name) for name in fields.split("-")]


@dataclass(eq=False)
class _Mention:
    type: str | None
    head: str = ""  # which of its nodes, from 1
    parts: list[Span] = field(default_factory=list)
    is_open: bool = False


class EntityReader:
    """Collects the entities of one document from its `Entity` attributes."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self.entities: dict[str, list[_Mention]] = {}
        self._open = OpenMentions[tuple[_Mention, int]]()  # each with the first node of its open part
        self._unfinished: dict[str, list[_Mention]] = defaultdict(list)  # more parts will follow

    def add(self, brackets: str, fields: str, node: int, line: int) -> None:
        """Takes one node's attribute. `fields` names the parts of a label, as `global.Entity` does."""
        names = _names(fields)
        for label, opens, closes in parse_brackets(brackets):
            values = dict(zip(names, label.split("-"), strict=False))
            entity, part, parts = values.get("eid", label.partition("-")[0]), "1", "1"
            if match := _PART.fullmatch(entity):
                entity, part, parts = match.groups()
            if opens:
                mention = self._mention(entity, part, parts, unquote(values.get("etype", "")) or None)
                mention.head, mention.is_open = values.get("head") or mention.head, True
                self._open.open(entity, (mention, node), line)
            if closes:
                mention, first = self._open.close(entity)
                mention.parts.append(Span(first, node))
                mention.is_open = False

    def _mention(self, entity: str, part: str, parts: str, type: str | None) -> _Mention:
        """The mention that an opening bracket starts or goes on with."""
        if part != "1":
            waiting = self._unfinished[entity]
            if mention := next((one for one in waiting if not one.is_open), None):
                if part == parts:
                    waiting.remove(mention)
                return mention
            self._losses.add("later parts of a mention that has no first part, read as mentions")
        mention = _Mention(type)
        self.entities.setdefault(entity, []).append(mention)
        if part != parts:
            self._unfinished[entity].append(mention)
        return mention

    def clusters(self) -> list[NodeCluster]:
        """The entities, once the whole document has been added."""
        self._open.check_closed()
        clusters = [list(map(self._finished, mentions)) for mentions in self.entities.values()]
        if all(mention.head in (None, mention.parts[0].first) for cluster in clusters for mention in cluster):
            # The field must be filled, so a file without heads has 1 throughout.
            return [[mention._replace(head=None) for mention in cluster] for cluster in clusters]
        return clusters

    def _finished(self, mention: _Mention) -> NodeMention:
        parts = joined(mention.parts)
        if re.fullmatch(r"[1-9][0-9]{0,8}", mention.head):
            left = int(mention.head) - 1
            for first, last in parts:
                if first + left <= last:
                    return NodeMention(parts, first + left, mention.type)
                left -= last - first + 1
        self._losses.add("heads that are not the number of one of their mention's words, ignored", bool(mention.head))
        return NodeMention(parts, None, mention.type)


def entity_attributes(entities: Iterable[tuple[str, NodeCluster]], fields: str, losses: Losses) -> dict[int, str]:
    """The attribute's value for each node that has one, from (id, mentions) for each entity."""
    names = _names(fields)
    spans: list[Span] = []
    labels: list[tuple[str, str]] = []
    for id, cluster in entities:
        uncrossed = set(without_crossing([one.parts[0] for one in cluster if len(one.parts) == 1], losses))
        for mention in cluster:
            if len(mention.parts) > 1 or mention.parts[0] in uncrossed:
                spans += mention.parts
                labels += _labels(id, mention, names)
    return {
        node: "".join(
            f"({labels[part][0]}{')' * closes}" if opens else f"{labels[part][1]})" for part, opens, closes in brackets
        )
        for node, brackets in brackets_in_order(list(zip(spans, range(len(spans)), strict=True))).items()
    }


def _labels(id: str, mention: NodeMention, names: list[str]) -> Iterator[tuple[str, str]]:
    """What each part opens with and closes with. A mention without a head is written with its first node's number."""
    head = mention.parts[0].first if mention.head is None else mention.head
    values = {
        "etype": _NOT_IN_A_FIELD.sub(lambda match: "%" + match[0].encode().hex("%").upper(), mention.type or ""),
        "head": str(sum(min(last, head) - first + 1 for first, last in mention.parts if first <= head)),
    }
    count = len(mention.parts)
    for part in range(1, count + 1):
        values["eid"] = id if count == 1 else f"{id}[{part}/{count}]"
        yield "-".join(values.get(name, "") for name in names).rstrip("-"), values["eid"]
