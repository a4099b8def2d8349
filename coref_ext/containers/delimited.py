"""CSV and TSV. The csv module reads the rows, and only an edited cell is spelt anew."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import Literal, NamedTuple

from coref_ext.common import limits
from coref_ext.containers.base import Edits
from coref_ext.containers.table import Table
from coref_ext.errors import InputError
from coref_ext.markup.files import encoding_of

_SEPARATORS = ",;\t|"
_SAMPLE_BYTES = 1 << 18
_SAMPLE_ROWS = 200  # the header is among these
_MARK = "\ufeff"
_UNDECODED = re.compile("[\udc80-\udcff]")


class _Dialect(NamedTuple):
    separator: str
    has_quotes: bool = True  # many a TSV has none, and its quotation marks are text
    is_spaced: bool = False  # 1, "Mara, a pilot"


class _Row(NamedTuple):
    written: str  # with its line ending
    cells: list[str]


class Delimited(Table):
    """A table as text, with any separator. All but the edited cells comes back byte for byte."""

    media_type = "text/csv"

    def load(self) -> None:
        """Find the encoding, the dialect and the header, and check every row before the model reads any."""
        csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_CHARACTERS))
        self.codec = self._codec()
        with self.open() as file:
            opening = file.read(_SAMPLE_BYTES).decode(self.codec, "ignore")
        if "\0" in opening:
            raise InputError("this is not a text file: it holds null bytes")
        self.mark = _MARK * opening.startswith(_MARK)
        self.dialect, self.header, names = self._layout(opening.removeprefix(_MARK))
        self.number = self.column_among(names)
        try:
            self._check()
        except InputError:
            if self.dialect.separator != "\t":
                raise
            self.dialect = self.dialect._replace(has_quotes=False)
            self._check()

    def cells(self) -> Iterator[str]:
        """A blank line is no row."""
        return (self._cell(row) for row in islice(self._rows(), self.header + 1, None) if row.cells)

    def write(self, edits: Edits) -> Iterator[bytes]:
        """A row at a time."""
        waiting = iter(edits)
        yield self.mark.encode(self.codec)
        for number, row in enumerate(self._rows()):
            own = next(waiting) if number > self.header and row.cells else ()
            written = self._with_cell(row, self.edited(self._cell(row), own)) if own else row.written
            yield written.encode(self.codec, "xmlcharrefreplace")

    def _cell(self, row: _Row) -> str:
        return row.cells[self.number] if self.number < len(row.cells) else ""

    def _with_cell(self, row: _Row, text: str) -> str:
        separator, has_quotes, is_spaced = self.dialect
        start, end, is_quoted = 0, -1, False
        for cell in row.cells[: self.number + 1]:
            start = end + 1
            while is_spaced and row.written.startswith(" ", start):
                start += 1
            is_quoted = has_quotes and row.written.startswith('"', start)
            end = start + len(cell) + is_quoted * (2 + cell.count('"'))
        needs_quotes = text.startswith('"') or any(mark in text for mark in (separator, "\r", "\n"))
        if has_quotes and (is_quoted or needs_quotes or text.count('"') > self._cell(row).count('"')):
            text = '"' + text.replace('"', '""') + '"'
        elif not has_quotes:
            text = re.sub(r"[\t\r\n]", " ", text)
        return row.written[:start] + text + row.written[end:]

    def _codec(self) -> str:
        """Told from the first stretch that is not ASCII, however far down."""
        with self.open() as file:
            while sample := file.read(_SAMPLE_BYTES):
                if b"\0" in sample:  # UTF-16 or UTF-32
                    break
                if not (sample := sample + file.readline(_SAMPLE_BYTES)).isascii():
                    break
        return encoding_of(sample, self.encoding)

    def _layout(self, opening: str) -> tuple[_Dialect, int, list[str]]:
        """The dialect under which the opening looks most like a table, and its header's number and cells."""
        separators = "\t" * (self.format == "tsv") + _SEPARATORS
        if self.column:  # any mark beside the column's name may be the separator
            name = re.escape(self.column)
            separators += "".join(re.findall(rf'[^\w"\r\n](?="?{name})', opening)[:5])
            separators += "".join(re.findall(rf'{name}"?([^\w"\r\n])', opening)[:5])
        dialects = [_Dialect(one, is_spaced=spaced) for one in dict.fromkeys(separators) for spaced in (False, True)]
        ranked = []
        for dialect in [*dialects, _Dialect("\t", has_quotes=False)]:
            rows: list[list[str]] = []
            with suppress(InputError):  # the opening may end inside a cell
                for row in islice(_read(io.StringIO(opening, newline=""), dialect), _SAMPLE_ROWS):
                    rows.append(row.cells)
            header, is_named = self._header(rows)
            names, *below = rows[header:] or [[]]
            fitting = sum(len(cells) == len(names) for cells in below)
            is_likely = (is_named and dialect.separator in _SEPARATORS) or 2 * fitting >= len(below)
            rank = is_named, is_likely and _filled(names) > 1, fitting, len(names)
            ranked.append((rank, (dialect, header, names)))
        return max(ranked, key=lambda one: one[0])[1]

    def _header(self, rows: list[list[str]]) -> tuple[int, bool]:
        """Which row is the header, and whether it names the column. A title above it fills few of its cells."""
        widths = Counter(len(cells) for cells in rows if cells)
        width = max(widths, key=lambda one: (widths[one], one), default=0)
        named = [number for number, cells in enumerate(rows) if self.column in [*cells, *map(str.strip, cells)]]
        among = named or [number for number, cells in enumerate(rows) if cells]
        full = (number for number in among if len(rows[number]) >= width and 2 * _filled(rows[number]) > width)
        return next(chain(full, among), 0), bool(named)

    def _check(self) -> None:
        for _ in self._rows():
            pass

    def _rows(self) -> Iterator[_Row]:
        with io.TextIOWrapper(self.open(), self.codec, "surrogateescape", newline="") as file:
            try:
                file.read(len(self.mark))
                yield from _read(iter(partial(file.readline, limits.MAX_LINE_CHARACTERS + 1), ""), self.dialect)
            except UnicodeDecodeError:
                raise InputError(f"it is not valid {self.codec.upper()}: save it as UTF-8") from None


def _read(lines: Iterable[str], dialect: _Dialect) -> Iterator[_Row]:
    taken: list[str] = []
    size, first = 0, 1

    def noted() -> Iterator[str]:
        nonlocal size
        for line in lines:
            if not line.isascii() and _UNDECODED.search(line):
                cause = "its encoding differs from that of the lines above: save it as UTF-8, or give its --encoding"
                raise InputError(cause, line=first + len(taken))
            if (size := size + len(line)) > limits.MAX_LINE_CHARACTERS:
                raise InputError(f"the row is past the limit of {limits.MAX_LINE_CHARACTERS:,} characters", line=first)
            taken.append(line)
            yield line

    quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if dialect.has_quotes else csv.QUOTE_NONE
    reader = csv.reader(
        noted(), delimiter=dialect.separator, quoting=quoting, skipinitialspace=dialect.is_spaced, strict=True
    )
    try:
        for cells in reader:
            yield _Row("".join(taken), cells)
            size, first = 0, first + len(taken)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"the quotation marks around a cell do not match ({error})", line=first) from None


def _filled(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)
