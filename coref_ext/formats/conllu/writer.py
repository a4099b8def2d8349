"""Writes CorefUD. A document that was read from CoNLL-U keeps every row and comment but for its coreference."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count, pairwise
from urllib.parse import quote

from coref_ext.document import Document
from coref_ext.formats.checks import cell, without_repeats
from coref_ext.formats.conllu.comments import LANGUAGE, NEWDOC, UNSPLIT, comment_of, usual_sentence_ids
from coref_ext.formats.conllu.entity_attribute import USUAL_FIELDS, entity_attributes
from coref_ext.formats.conllu.nodes import Nodes, count_beyond_words, node_clusters, same_entities
from coref_ext.formats.conllu.syntax import NodeParents, is_node, source_lines
from coref_ext.formats.data_loss import Losses

_COREFERENCE = ("Entity=", "Bridge=", "SplitAnte=", "Split=")
_LINKS = re.compile(r"[\t|](?:Bridge|SplitAnte|Split)=([^|\t]*)")


def count_corefud_losses(documents: Iterable[Document], losses: Losses, keeps_nodes: bool) -> Iterator[Document]:
    """The same documents, with a count of what they lose in another format."""
    for document in documents:
        _count_links(document, losses)
        losses.add("documents whose lemmas, tags or syntax this format cannot hold", _is_parsed(document))
        if not keeps_nodes:
            losses.add("mentions on empty nodes or in parts, left out", count_beyond_words(document))
        yield document


def _is_parsed(document: Document) -> bool:
    """Whether a row has a lemma, a tag, a feature or a relation."""
    rows = (line.split("\t") for lines in source_lines(document) or () for line in lines if is_node(line))
    return any(cell != "_" for cells in rows for cell in (*cells[2:6], cells[7]))


def _count_links(document: Document, losses: Losses) -> None:
    """Count the links between entities, which only a document's own rows can hold."""
    if document.conll.treebank is not None and document.clusters == document.conll.treebank.as_read.clusters:
        rows = (line for lines in document.conll.treebank.lines for line in lines if "<" in line and is_node(line))
        links = sum(value.count(",") + 1 for row in rows for value in _LINKS.findall(row))
        losses.add("bridging links and split antecedents, left out", links)


class Writer:
    """Writes the documents of one file, in which entities have one set of fields and ids of their own.

    With an `id_prefix` of its own, a writer can add to what another has written: it writes all entities anew.
    """

    def __init__(self, losses: Losses, id_prefix: str = "") -> None:
        self._id_prefix = id_prefix
        self._losses = losses
        self._fields: str | None = None
        self._taken: set[str] = set()
        self._new_ids = (id for number in count(1) if (id := f"{id_prefix}e{number}") not in self._taken)
        self._is_first = True

    def lines(self, document: Document, id: str) -> Iterator[str]:
        """The lines of one document, under this id."""
        source, treebank = source_lines(document), document.conll.treebank
        sentences = source or list(_plain_sentences(document, id))
        is_kept = source is not None and not self._id_prefix and self._keeps_entities(document)
        if not (is_kept and self._is_first):
            sentences = _with_newdoc(sentences, id, rename=id != (treebank and treebank.as_read.id))
        if not is_kept:
            sentences = self._with_entities(sentences, document)
        elif self._fields is None and treebank and (fields := treebank.entity_fields):
            self._fields = fields
            if not any(comment_of(line)[0] == "global.Entity" for line in sentences[0]):
                sentences = _with_header(_with_newdoc(sentences, id, rename=False), fields)
        self._is_first = False
        for lines in sentences:
            yield from lines
            if not lines[-1].startswith("#"):
                yield ""

    def _keeps_entities(self, document: Document) -> bool:
        """Whether the rows' own attributes still say what the document does, and fit this file."""
        assert document.conll.treebank is not None
        _, fields, ids, as_read = document.conll.treebank
        if document.id != as_read.id or (document.clusters is None) != (as_read.clusters is None):
            return False
        if fields is None:
            return True
        is_local = "GRP" in fields.split("-")
        fits = self._fields in (None, fields) and (is_local or self._taken.isdisjoint(ids))
        if not fits or not same_entities(node_clusters(document), node_clusters(as_read)):
            return False
        self._taken |= set() if is_local else ids
        return True

    def _with_entities(self, sentences: list[list[str]], document: Document) -> list[list[str]]:
        _count_links(document, self._losses)
        attributes: dict[int, str] = {}
        if document.clusters is not None:
            self._fields = self._fields or USUAL_FIELDS
            clusters = node_clusters(document)
            if clusters is not document.conll.node_clusters:
                unique = replace(document, clusters=without_repeats(document.clusters, self._losses))
                clusters = node_clusters(unique)
            syntax = NodeParents(document)
            clusters = [
                [one if one.head is not None else one._replace(head=syntax.head(one)) for one in cluster]
                for cluster in clusters
            ]
            ids = [next(self._new_ids) for _ in clusters]
            self._taken.update(ids)
            attributes = entity_attributes(zip(ids, clusters, strict=True), self._fields, self._losses)
        nodes = count()
        sentences = [
            [_with_entity(line, attributes.get(next(nodes))) if is_node(line) else line for line in lines]
            for lines in sentences
        ]
        return _with_header(sentences, None if document.clusters is None else self._fields)


def _is_comment(line: str, *keys: str) -> bool:
    return line.startswith("#") and comment_of(line)[0] in keys


def _with_newdoc(sentences: list[list[str]], id: str, rename: bool) -> list[list[str]]:
    first, *others = sentences
    if not rename and any(_is_comment(line, *NEWDOC) for line in first):
        return sentences
    kept = [line for line in first if not _is_comment(line, *NEWDOC)]
    return [[f"# newdoc id = {cell(id, 'the id')}", *kept], *others]


def _with_header(sentences: list[list[str]], fields: str | None) -> list[list[str]]:
    """With these `global.Entity` fields under `# newdoc`, and no others."""
    first, *others = ([line for line in lines if not _is_comment(line, "global.Entity")] for lines in sentences)
    if fields is not None:
        newdoc = next(place for place, line in enumerate(first) if _is_comment(line, *NEWDOC))
        first.insert(newdoc + 1, f"# global.Entity = {fields}")
    return [first, *filter(None, others)]


def _with_entity(row: str, value: str | None) -> str:
    columns, _, misc = row.rpartition("\t")
    attributes = [one for one in misc.split("|") if one != "_" and not one.startswith(_COREFERENCE)]
    if value:
        attributes.insert(sum(one < "Entity" for one in attributes), f"Entity={value}")
    return f"{columns}\t{'|'.join(attributes) or '_'}"


def _plain_sentences(document: Document, id: str) -> Iterator[list[str]]:
    """Rows with no syntax and no coreference: every word hangs from the root."""
    comments = [f"# newdoc id = {cell(id, 'the id')}"]
    if document.genre:
        comments.append(f"# meta::genre = {cell(document.genre, 'the genre')}")
    if document.language:
        comments.append(f"# {LANGUAGE} = {cell(document.language, 'the language')}")
    if not document.source.has_sentences:
        comments.append(f"# {UNSPLIT} = unknown")
    nodes = Nodes(document)
    sentences = [range(start, stop) for start, stop in pairwise(nodes.sentence_bounds) if start < stop]
    given = document.conll.sentence_ids or []
    ids = given if len(given) == len(sentences) else usual_sentence_ids(id, len(sentences))
    for sentence_id, sentence in zip(ids, sentences, strict=True):
        heading = [*comments, f"# sent_id = {cell(sentence_id, 'the id of a sentence')}"]
        yield [*heading, *_sentence_lines(document, nodes, sentence)]
        comments = []
    if comments:
        yield comments


def _sentence_lines(document: Document, nodes: Nodes, sentence: range) -> Iterator[str]:
    positions = [position for position in map(nodes.word, sentence) if position is not None]
    words = [cell(document.words[position], f"word {position}") for position in positions]
    speakers = [document.speakers[position] if document.speakers else None for position in positions]
    speakers = [speaker and cell(speaker, "a speaker") for speaker in speakers]
    offsets = document.as_text.offsets
    joined = [
        after < len(offsets) and offsets[after - 1][1] == offsets[after][0] for after in (p + 1 for p in positions)
    ]
    one_speaker = len(set(speakers)) == 1
    if one_speaker and speakers[0]:
        yield f"# speaker = {speakers[0]}"
    yield "# text = " + "".join(word + " " * (not tight) for word, tight in zip(words, joined, strict=True)).rstrip()
    place, empty_after = 0, Counter[int]()
    for node in sentence:
        if empty := nodes.empty.get(node):
            empty_after[place] += 1
            form, deps = cell(empty.form, "an empty node's form"), cell(empty.deps, "an empty node's deps")
            yield f"{place}.{empty_after[place]}\t{form}\t_\t_\t_\t_\t_\t_\t{deps}\t_"
            continue
        misc = ["SpaceAfter=No"] if joined[place] else []
        if not one_speaker and (speaker := speakers[place]):
            misc.append(f"Speaker={quote(speaker)}")
        yield f"{place + 1}\t{words[place]}\t_\t_\t_\t_\t0\t_\t_\t{'|'.join(misc) or '_'}"
        place += 1
