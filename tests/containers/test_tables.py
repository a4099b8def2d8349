import csv
import io
import tracemalloc
from datetime import datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coref_ext.common import limits
from coref_ext.containers.base import ColumnError
from coref_ext.containers.opening import open_file
from coref_ext.errors import InputError
from coref_ext.rewriting.edits import Edit
from tests.containers.support import SHE, written

CELLS = st.lists(st.sampled_from(["she", "Zoë", "007", '"', ",", ";", "\t", "\n", "\r\n", "won"]), max_size=5).map(
    " ".join
)
NAMES = st.sampled_from(["Mara", 'Mara "Ace" Voss', "Voss, Inc.", "a;b|c^d\te"])


def cells(content, name="t.csv", column="body"):
    return [part.text for part in open_file(content, name, column=column).parts()]


def parquet(table, **settings):
    pq.write_table(table, sink := io.BytesIO(), **settings)
    return sink.getvalue()


@settings(max_examples=80)
@given(
    st.lists(st.tuples(CELLS, CELLS, CELLS), max_size=5),
    st.permutations(["id", "body", "note"]),
    st.sampled_from(",;\t|^"),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([[], [["Tickets in May"], []], [["Tickets", "", ""]]]),
    NAMES,
)
def test_only_the_column_changes(rows, header, separator, quoting, encoding, title, name):
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=separator, quoting=quoting).writerows([*title, header, *rows])
    content, at = text.getvalue().encode(encoding), header.index("body")
    file = open_file(content, "t.csv", column="body")
    assert [part.text for part in file.parts()] == [row[at] for row in rows]
    assert written(file) == content
    after = csv.reader(io.StringIO(written(file, name).decode(encoding), newline=""), delimiter=separator, strict=True)
    assert list(after) == [*title, header, *([*row[:at], SHE.sub(name, row[at]), *row[at + 1 :]] for row in rows)]


@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("t.csv", 'id,body\n"007",she won\n\n1.50\n2,,extra\n3,she'),
        ("t.csv", "sep=;\r\nid;body\r\n1,5;Yes, she won, twice\r\n"),
        ("t.csv", "body\nYes, she won\nNo, she lost\n"),
        ("t.csv", "id,body\r1,she won\r"),
        ("t.csv", 'id, note, body\n1, "a, b", "Yes, she won"\n'),
        ("t.csv", ",body\n0,she won\n"),
        ("t.csv", "The body of each ticket\nid,body\n0,she won\n"),
        ("t.tsv", 'id\tbody\n1\t"Yes," she said\n2\tshe is 5" tall\n'),
        ("t.tsv", "id\tbody\n" + "1\tshe won\n" * 300 + '2\t"Yes," she said\n'),
        ("", "id|body\n1|she won\n"),
    ],
    ids=lambda value: value[:20],
)
def test_tables_as_people_save_them(name, before):
    assert written(open_file(before.encode(), name, column="body"), "Mara").decode() == before.replace("she", "Mara")


def test_the_encoding_is_told_from_the_first_accent_however_late():
    content = ("id,body\n" + f"1,{'x' * 1000}\n" * 400 + "2,Zoë’s café is where she won\n").encode("cp1252")
    assert cells(content)[-1] == "Zoë’s café is where she won"
    assert written(open_file(content, "t.csv", column="body"), "Zoë") == content.replace(b"she", b"Zo\xeb")


@pytest.mark.parametrize("name", ["=cmd()", "+Acme", "-Mara", "@mara"])
def test_a_name_makes_no_formula(name):
    file = open_file(b"body\nShe said she won\n she won\nThen she won\n", "t.csv", column="body")
    assert written(file, name).decode() == f"body\nShe said {name} won\n she won\nThen {name} won\n"
    file = open_file(b"body\nThey are\n", "t.csv", column="body")
    assert b"".join(file.write([[Edit(0, 4, name, 0, 0.9), Edit(5, 8, "is", 0, 0.9)]])) == b"body\nThey are\n"


def test_a_formula_is_not_read():
    file = open_file(b'body\n"=IF(A1, ""Mara said she won"")"\n', "t.csv", column="body")
    assert [document.words for document in file.documents()] == [[]]


@pytest.mark.parametrize("column", [None, "Body"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", b"Tickets, May\n\nid;body;x\n1;Yes, she won;2\n2;b;3\n"),
        ("t.csv", b"Tickets,,\nid,body,x\n1,a,2\n"),
        ("t.parquet", parquet(pa.table({"id": [1], "body": ["a"], "x": [2]}))),
    ],
    ids=["title", "padded title", "parquet"],
)
def test_the_message_lists_the_columns(name, content, column):
    with pytest.raises(ColumnError, match="Its columns are 'id', 'body', 'x'") as caught:
        open_file(content, name, column=column)
    assert caught.value.columns == ["id", "body", "x"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", b'id,body\n1,"a\nb"\n2,"she won\n3,x\n', "line 4: the quotation marks"),
        ("t.csv", b"body,body\n", "2 columns are named"),
        ("t.csv", b"", "no header"),
        ("t.csv", b"PK\3\4\0\0\0\x08\xff\x93", "not a text file"),
        ("t.csv", b"body\n" + "Zoë won\n".encode() * 40_000 + b"Zo\xeb\n", "line 40002: its encoding differs"),
        ("t.parquet", parquet(pa.table({"body": ["a"]}))[:-20], "damaged"),
        ("t.parquet", parquet(pa.table({"body": [1]})), "holds int64, not text"),
    ],
    ids=range(7),
)
def test_a_bad_table_is_refused(name, content, message):
    with pytest.raises(InputError, match=message):
        cells(content, name)


def test_a_parquet_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 100_000)
    with pytest.raises(InputError, match="it unpacks to"):
        cells(parquet(pa.table({"body": ["a" * 1_000_000]}), compression="zstd"), "t.parquet")


@pytest.mark.parametrize("type", [pa.string(), pa.large_string()])
@pytest.mark.parametrize("column", ["body", "note"])
def test_a_long_value_that_parquet_stores_once_is_not_unpacked_for_all_its_rows_at_once(monkeypatch, type, column):
    monkeypatch.setattr("coref_ext.containers.parquet._GROUP_BYTES", 100_000)
    table = pa.table({"body": pa.array([None, *["a" * 20_000] * 1000], type), "note": ["Hi"] * 1001})
    file = open_file(parquet(table), "t.parquet", column=column)
    before, peak = pa.total_allocated_bytes(), 0

    def no_edits():
        nonlocal peak
        for _ in file.parts():
            peak = max(peak, pa.total_allocated_bytes() - before)
            yield []

    assert pq.read_table(io.BytesIO(b"".join(file.write(no_edits())))).equals(table)
    assert peak < table.nbytes / 2


def test_rows_stream(tmp_path):
    (path := tmp_path / "t.csv").write_text("id,body\n" + f"1,{'x' * 4000}\n" * 4000)
    tracemalloc.start()
    file = open_file(path, column="body", format="text")
    size = sum(map(len, file.write([] for _ in file.parts())))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert size == path.stat().st_size > 3 * peak


@settings(max_examples=40)
@given(
    st.lists(st.none() | CELLS, max_size=6),
    st.sampled_from([pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())]),
    st.sampled_from(["none", "snappy", "zstd", "gzip", "lz4"]),
    st.sampled_from([None, "Zoë"]),
)
def test_parquet_keeps_its_schema_and_its_other_columns(bodies, type, compression, name):
    others = {"id": "007", "when": datetime(2020, 1, 2), "sum": Decimal("1.50"), "tags": [{"a": "she"}]}
    columns = {key: pa.array([value] * 6)[: len(bodies)] for key, value in others.items()}
    table = pa.table({**columns, "body": pa.array(bodies, pa.string()).cast(type)}, metadata={"by": "me"})
    content = parquet(table, compression=compression, row_group_size=4)
    before, after = (
        pq.ParquetFile(io.BytesIO(one)) for one in (content, written(open_file(content, column="body"), name))
    )
    assert after.schema_arrow.equals(before.schema_arrow, check_metadata=True)
    assert after.read().to_pylist() == [{**others, "body": one and SHE.sub(name or r"\g<0>", one)} for one in bodies]
    if bodies:
        assert len({file.metadata.row_group(0).column(3).compression for file in (before, after)}) == 1
