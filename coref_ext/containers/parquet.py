"""Parquet, by pyarrow."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from coref_ext.common import limits
from coref_ext.common.confined import confined
from coref_ext.containers.base import Edits
from coref_ext.containers.table import Table
from coref_ext.errors import InputError, needs_extra

with needs_extra("parquet"):
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

_BATCH_ROWS = 1024
_GROUP_BYTES = 32_000_000  # a larger row group is written as several


class Parquet(Table):
    """The table keeps its schema, metadata and compression."""

    media_type = "application/vnd.apache.parquet"
    is_binary = True

    def load(self) -> None:
        """Check that the column holds text, and the size of the table: first by its footer, and then by a trial."""
        with self._reading() as file:
            self.schema, metadata = file.schema_arrow, file.metadata
            groups = [metadata.row_group(number) for number in range(metadata.num_row_groups)]
            chunks = [[group.column(number) for number in range(group.num_columns)] for group in groups]
            unpacked = sum(max(chunk.total_uncompressed_size, chunk.num_values) for group in chunks for chunk in group)
            first = chunks[0] if chunks else []
            codecs = {chunk.path_in_schema: chunk.compression.replace("UNCOMPRESSED", "NONE") for chunk in first}
        packed = len(self.content) if isinstance(self.content, bytes) else self.content.stat().st_size
        if unpacked > (limit := max(limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * packed)):
            raise InputError(f"it unpacks to {unpacked:,} bytes, and the limit for its size is {limit:,}")
        self.settings = {
            "compression": codecs or "snappy",
            "use_deprecated_int96_timestamps": any(chunk.physical_type == "INT96" for chunk in first),
        }
        self.number = self.column_among(self.schema.names)
        type = self.schema.field(self.number).type
        values = type.value_type if pa.types.is_dictionary(type) else type
        if values not in (pa.string(), pa.large_string(), pa.string_view(), pa.null()):
            raise InputError(f"the column {self.column!r} holds {type}, not text")
        confined(partial(self._unpack, limit), packed)

    def cells(self) -> Iterator[str]:
        """Only the one column is read."""
        for batch in self._batches([self.schema.names[self.number]]):
            yield from (cell or "" for cell in self._values(batch.column(0)))

    def write(self, edits: Edits) -> Iterator[bytes]:
        """A row group at a time. A null stays null."""
        waiting, sink, field = iter(edits), _Sink(), self.schema.field(self.number)
        group, size = [], 0
        with pq.ParquetWriter(sink, self.schema, **self.settings) as writer:
            for batch in self._batches():
                pairs = zip(self._values(batch.column(self.number)), waiting, strict=False)
                cells = [cell and self.edited(cell, own) for cell, own in pairs]
                if any(cells):
                    batch = batch.set_column(self.number, field, pa.array(cells).cast(field.type))
                group.append(batch)
                if (size := size + batch.nbytes) > _GROUP_BYTES:
                    writer.write_table(pa.Table.from_batches(group))
                    group, size = [], 0
                    yield sink.take()
            if group:
                writer.write_table(pa.Table.from_batches(group))
        yield sink.take()

    def _unpack(self, limit: int) -> None:
        """Measure the table with every value spelt out. The footer counts a repeated one once, and may be wrong."""
        size = 0
        for batch in self._batches():
            sink = pa.MockOutputStream()  # counts bytes, and keeps none
            table = pa.Table.from_batches([batch])
            pq.write_table(table, sink, compression="none", use_dictionary=False, store_schema=False)
            if (size := size + sink.size()) > limit:
                raise InputError(f"it unpacks to more than the limit for its size, {limit:,} bytes")

    def _batches(self, columns: list[str] | None = None) -> Iterator[pa.RecordBatch]:
        with self._reading() as file:
            for group in range(file.num_row_groups):
                yield from file.iter_batches(self._batch_rows(file, group), [group], columns, use_threads=False)

    def _batch_rows(self, file: pq.ParquetFile, group: int) -> int:
        """Fewer where rows are long, or a dictionary has a long value, of which each row unpacks to a copy."""
        rows = file.metadata.row_group(group)
        chunks = map(rows.column, range(file.metadata.num_columns))
        names = [one.path_in_schema for one in chunks if one.has_dictionary_page and one.physical_type == "BYTE_ARRAY"]
        names = [name for name in names if name in self.schema.names]  # not those inside a list or a struct
        with self._reading(metadata=file.metadata, read_dictionary=names) as packed:
            first: Any = next(packed.iter_batches(1, [group], names, use_threads=False), [])
            values = [column.dictionary for column in first if pa.types.is_dictionary(column.type)]
        longest_row = sum(pc.max(pc.binary_length(own)).as_py() or 0 for own in values)
        mean_row = rows.total_byte_size // max(1, rows.num_rows)
        return min(_BATCH_ROWS, 1 + _GROUP_BYTES // max(1, longest_row, mean_row))

    def _values(self, column: pa.Array) -> list[str | None]:
        try:
            return column.to_pylist()
        except UnicodeDecodeError:
            raise InputError(f"the column {self.column!r} holds text that is not valid UTF-8") from None

    @contextmanager
    def _reading(self, **options: Any) -> Iterator[pq.ParquetFile]:
        with self.open() as stream:
            try:
                yield pq.ParquetFile(
                    stream, buffer_size=1 << 20, pre_buffer=False, page_checksum_verification=True, **options
                )
            except MemoryError:
                raise
            except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
                cause = " ".join(str(error).split())[:200]
                raise InputError(f"this is not a Parquet file, or it is damaged or encrypted ({cause})") from None


class _Sink(io.RawIOBase):
    """Holds what was written only until it is taken."""

    def __init__(self) -> None:
        self._chunks: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._chunks.append(bytes(data))
        return len(self._chunks[-1])

    def take(self) -> bytes:
        taken, self._chunks = b"".join(self._chunks), []
        return taken
