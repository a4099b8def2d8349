"""A text file in any of `markup`'s formats."""

from collections.abc import Iterator

from coref_ext.containers.base import Container, Edits, Part
from coref_ext.markup.files import read_file
from coref_ext.rewriting.edits import Rewritten

_MEDIA_TYPES = {"markdown": "text/markdown", "html": "text/html"}


class Text(Container):
    """One document, which comes back byte for byte but for its edits."""

    def load(self) -> None:
        """Tell its encoding and format."""
        with self.open() as stream:
            self.file = read_file(stream, self.name, self.text_format, self.encoding)
        self.format = self.file.format
        self.media_type = _MEDIA_TYPES.get(self.format, "text/plain")

    def parts(self) -> Iterator[Part]:
        """The whole text."""
        yield Part(self.file.text, self.format)

    def write(self, edits: Edits) -> Iterator[bytes]:
        """In the file's own encoding."""
        (own,) = edits
        yield self.file.encode(Rewritten(self.file.text, list(own)).text)
