"""Small files that unpack to far more. Each would still fit in memory, so the limits are lowered."""

import sys
import zlib
from functools import partial

import pyarrow as pa
import pytest

from coref_ext.common import limits
from coref_ext.common.confined import confined
from coref_ext.containers.opening import open_file
from coref_ext.errors import InputError
from tests.containers.support import written
from tests.containers.test_pdf import at, pdf
from tests.containers.test_tables import parquet

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the limits")]


@pytest.fixture(autouse=True)
def lowered(monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_BYTES", 50_000_000)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1_000_000)


def deflated(page):
    stream = zlib.compress(page.encode(), 1).hex()
    return pdf(stream).replace(b"<</Length", b"<</Filter[/ASCIIHexDecode/FlateDecode]/Length")


def repeated(value, times):
    """One row, whose list has `value` so many times."""
    values = pa.DictionaryArray.from_arrays(pa.repeat(0, times), [value])
    return parquet(pa.table({"body": ["Hi"], "tags": pa.ListArray.from_arrays([0, times], values)}), store_schema=False)


def test_ordinary_files_are_read_within_the_limits():
    assert written(open_file(deflated(at(50, 100, "Then she won."))), "Mara") == b"Then Mara won.\n"
    assert [part.text for part in open_file(repeated("a" * 100, 100), column="body").parts()] == ["Hi"]


@pytest.mark.parametrize(("unit", "times"), [(" ", 60_000_000), ("0 0 1 1 re f ", 500_000)], ids=["stream", "objects"])
def test_a_pdf_that_takes_too_much_memory_is_refused(unit, times):
    with pytest.raises(InputError, match=r"limit of 5\d MB of memory"):
        written(open_file(deflated(at(50, 100, "Mara won.") + unit * times)))


@pytest.mark.parametrize(
    ("value", "times", "message"),
    [
        ("a", 2_000_000, "it unpacks to 2,000,"),
        ("a" * 10_000, 500, "it unpacks to more than the limit"),
        ("a" * 10_000, 20_000, "limit of 50 MB of memory"),
    ],
    ids=["by the footer", "by the trial", "by its memory"],
)
def test_nested_values_that_unpack_too_far_are_refused(value, times, message):
    with pytest.raises(InputError, match=message):
        open_file(repeated(value, times), column="body")


def test_work_that_takes_too_long_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 1)
    with pytest.raises(InputError, match="or 1 seconds"):
        confined(partial(sum, range(10**10)), 0)


def test_a_path_object_on_sys_path_does_no_harm(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "path", [*sys.path, tmp_path])
    assert confined(partial(sum, range(4)), 0) == 6
