"""What all tables share: each row's cell in one column is a document."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence

from coref_ext.containers.base import ColumnError, Container, Part
from coref_ext.errors import InputError
from coref_ext.markup.files import format_of
from coref_ext.rewriting.edits import Edit, Rewritten

_FORMULA = ("=", "+", "-", "@")  # a spreadsheet runs a cell that opens with one
_MOST_LISTED = 100


class Table(Container):
    """Rows stream, so a table of any length takes the same memory."""

    @abstractmethod
    def cells(self) -> Iterator[str]:
        """The column's text in each row, which is "" where a row has none."""

    def parts(self) -> Iterator[Part]:
        """One for each row, counted from 1 under the header. A formula is not prose."""
        for number, cell in enumerate(self.cells(), 1):
            runs = () if cell.startswith("=") and cell[1:2] not in "=> " else None
            yield Part(cell, self.text_format or format_of(cell), f"row {number}", runs)

    def column_among(self, names: Sequence[str]) -> int:
        """The number of the chosen column. Without one, the error lists them."""
        found = [number for number, name in enumerate(names) if self.column in (name, name.strip())]
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are named {self.column!r}: rename all but one")
        if found:
            return found[0]
        columns = [name.strip() for name in names if name.strip()]
        listed = ", ".join(repr(name[:60]) for name in columns[:_MOST_LISTED]) + ", …" * (len(columns) > _MOST_LISTED)
        cause = "name the column of text with --column" if self.column is None else f"it has no column {self.column!r}"
        error = ColumnError(f"{cause}. Its columns are {listed}" if columns else "the table has no header")
        error.columns = columns
        raise error

    def allowed(self, text: str, edits: Sequence[Edit]) -> Sequence[Edit]:
        """All but one that would open the cell with a name such as "@mara", and so make a formula."""
        if not edits or text[: edits[0].start].strip() or not edits[0].text.lstrip(' \t"').startswith(_FORMULA):
            return edits
        name, *edits = edits
        own = name.entity, name.confidence  # which a verb that agrees with the name has too
        return [edit for edit in edits if edit.text.startswith(_FORMULA) or (edit.entity, edit.confidence) != own]

    def edited(self, cell: str, edits: Sequence[Edit]) -> str:
        """The cell with the edits that are `allowed`."""
        return Rewritten(cell, list(self.allowed(cell, edits))).text
