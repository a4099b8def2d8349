"""A Word file as one document."""

from bisect import bisect_right
from collections.abc import Iterator

from coref_ext.containers.base import Container, Edits, Part
from coref_ext.containers.blocks import Blocks
from coref_ext.containers.word.editing import Editor
from coref_ext.containers.word.package import Package
from coref_ext.containers.word.reading import Reader
from coref_ext.errors import InputError


class Word(Container):
    """Its body, tables, text boxes and notes are read. Only the XML of the edited words changes."""

    media_type = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
    is_binary = True

    def load(self) -> None:
        """Read its text. The XML is not kept, since it takes many times the memory."""
        self._blocks = Blocks()
        paragraphs = Reader(Package(self.read())).paragraphs()
        self._starts = [self._blocks.add(one.text, one.pieces(), one.kind) for one in paragraphs]

    def parts(self) -> Iterator[Part]:
        """Its paragraphs, with blank lines between them."""
        yield self._blocks.part()

    def write(self, edits: Edits) -> Iterator[bytes]:
        """With `track_changes`, each edit is a deletion and an insertion."""
        (own,) = edits
        package = Package(self.read())
        paragraphs, editor = Reader(package).paragraphs(), Editor(package.trees.values(), self.track_changes)
        changed = set()
        for edit in reversed(own):
            if not paragraphs:
                raise InputError("it has no text to edit")
            number = bisect_right(self._starts, edit.start) - 1
            start, paragraph = self._starts[number], paragraphs[number]
            for copy in filter(None, [paragraph, paragraph.twin]):
                editor.replace(copy, edit.start - start, edit.end - start, edit.text)
            changed.add(paragraph.part)
        yield package.saved(changed)
