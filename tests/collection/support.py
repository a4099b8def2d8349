"""Predicted lines for the tests of collections, written by hand."""

import re

from coref_ext.collection.api import Collection

_MENTION = re.compile(r"\[([^\]|]+)(?:\|(\w+))?\]")
_PRONOUNS = {"he", "she", "it", "his", "her", "him"}
_TYPES = {"o": "organization", "l": "place", "s": "substance"}


def line(id, marked):
    """`[Mara|a]` is a mention of the person a. Labels that start with o, l or s are of other types."""
    text, clusters, done = "", {}, 0
    for found in _MENTION.finditer(marked):
        text += marked[done : found.start()]
        mention = {"text": found[1], "start": len(text), "end": len(text) + len(found[1]), "confidence": 0.9}
        clusters.setdefault(found[2] or f"p{len(text)}", []).append(mention)
        text, done = text + found[1], found.end()
    text += marked[done:]
    words = list(re.finditer(r"(?:M[rs]|Dr|[A-Z])\.|\w+|\S", text))
    first, last = {word.start(): n for n, word in enumerate(words)}, {word.end(): n for n, word in enumerate(words)}
    entities, types = [], []
    for label, mentions in clusters.items():
        texts = list(dict.fromkeys(one["text"] for one in mentions))
        name, *aliases = [one for one in texts if one.lower() not in _PRONOUNS] or texts
        kind = _TYPES.get(label[0], "person")
        entities.append({"name": name, "aliases": aliases, "type": kind, "mentions": mentions})
        types += [[first[one["start"]], last[one["end"]], kind] for one in mentions]
    return {
        **({} if id is None else {"id": id}),
        "document": [word[0] for word in words],
        "clusters": [[[first[one["start"]], last[one["end"]]] for one in mentions] for mentions in clusters.values()],
        "entities": entities,
        "quotations": [],
        "mention_types": types,
        "raw": {"text": text, "offsets": [list(word.span()) for word in words]},
    }


NEWS = [
    line(
        "one", "[Mara Lopez|a] runs [Acme Robotics|o] in [Leeds|l]. [She|a] builds welding robots.\n\n[Tom Hale] sells."
    ),
    line("two", "[Ms Lopez|a] said that [Acme Robotics Inc.|o] would hire welding engineers in [Leeds|l]."),
    line("three", "[Lopez|a] left [Acme Robotics|o], the welding firm, and moved from [Leeds|l]. [The firm|o2] grew."),
]


def collected(folder, lines=NEWS):
    collection = Collection(folder)
    collection.add(lines)
    return collection


def ids(collection, document):
    return [entity.id for entity in collection.entities_in(document)]
