import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from more_itertools import chunked

from coref_ext.common import limits
from coref_ext.containers.opening import open_file
from coref_ext.errors import DataWarning, InputError
from tests.containers.support import SHE, blocks, edits_of, written

PICTURE = "BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 00> EI"
WORDS = ["she", "ran", "north", "along", "the", "harbour", "road", "and", "then", "home"]


def pdf(*pages):
    """A file with these content streams, in which /F is Helvetica and /C is Courier."""
    fonts = "".join(
        f"/{name[0]} <</Type/Font/Subtype/Type1/BaseFont/{name[1:]}>>" for name in ("FHelvetica", "CCourier")
    )
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for page in pages:
        own = f"/MediaBox[0 0 600 800]/Resources<</Font<<{fonts}>>>>/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page/Parent 2 0 R{own}>>", f"<</Length {len(page)}>>\nstream\n{page}\nendstream"]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def at(x, y, text, size=10, font="F"):
    return f"BT /{font} {size} Tf {x} {800 - y} Td ({text}) Tj ET\n"


def text_of(*pages):
    return written(open_file(pdf(*pages), "a.pdf")).decode()


@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.integers(1, 3), st.booleans(), st.booleans())
def test_the_paragraphs_come_back_in_order(chance, count, is_drawn_across, is_turned):
    texts = [f"Mara {' '.join(chance.choices(WORDS, k=chance.randint(10, 60)))}." for _ in range(8)]
    lines = [(line, 15 * (not number)) for text in texts for number, line in enumerate(textwrap.wrap(text, 28))]
    pages = []
    for number, columns in enumerate(chunked(chunked(lines, 7), count), 1):
        drawn = [
            (100 + 12 * row, at(30 + 190 * place + indent, 100 + 12 * row, line))
            for place, column in enumerate(columns)
            for row, (line, indent) in enumerate(column)
        ]
        content = "".join(one for _, one in (sorted(drawn) if is_drawn_across else drawn))
        margins = at(30, 50, "The Harbour Times") + at(280, 760, f"Page {number} of 9")
        pages.append("0 0.7 -0.7 0 590 0 cm " * is_turned + margins + content)
    file = open_file(pdf(*pages), "a.pdf")
    before, after = written(file).decode(), written(file, "Zoë").decode()
    if len(pages) > 1 and len(lines) % 7 != 1:  # a lone word beside a column might as well be a table's cell
        assert before.split() == " ".join(texts).split()
    assert after == SHE.sub("Zoë", before)


def test_a_title_two_columns_and_a_note():
    left = ["Mara Voss opened the new har-", "bour on a well-", "known day, and after that she"]
    right = ["walked the whole way home", "along the old harbour road."]
    page = at(50, 60, "The long story of a town and of its new harbour", 16)
    page += "".join(at(50, 100 + 12 * row, line) for row, line in enumerate(left))
    page += at(50, 700, "1 She had paid for all of the work on it.", 8)
    page += "".join(at(300, 100 + 12 * row, line) for row, line in enumerate(right)) + at(420, 109, "1", 6)
    page += at(300, 150, "she = harbour.open", font="C") + at(290, 770, "7")
    (part,) = open_file(pdf(page), "a.pdf").parts()
    assert [(kind, text) for kind, _, text in blocks(part)] == [
        ("heading", "The long story of a town and of its new harbour"),
        ("paragraph", " ".join([*left, *right]).replace("har- ", "har").replace("- ", "-")),
        ("paragraph", "1 She had paid for all of the work on it."),
    ]
    assert ("road.¹\n" in part.text, part.text.endswith("\n\nshe = harbour.open\n")) == (True, True)


def test_how_lines_are_joined():
    lines = ["Her pretti-", "ness, and her pretti-", "ness again--", "and again."]
    page = "".join(at(50, 100 + 12 * row, line) for row, line in enumerate(lines))
    page += at(60, 148, "It is one full line.") + at(60, 160, "So is this one too.")
    joined = "Her prettiness, and her prettiness again--and again."
    assert text_of(page) == f"{joined}\n\nIt is one full line.\n\nSo is this one too.\n"


def test_a_table_is_read_by_rows():
    rows = [["Name", "Race", "Time"], ["Mara", "North", "12"], ["Tom", "South", "14"]]
    page = "".join(at(50 + 100 * x, 100 + 12 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row))
    assert text_of(page) == "\n\n".join(map("\t".join, rows)) + "\n"


def test_each_edit_has_its_page():
    file = open_file(pdf(at(50, 100, "Mara said that she had won, and"), "", at(50, 100, "then she left.")), "a.pdf")
    edits = [edit._asdict() for edit in edits_of(next(file.parts()).text, "Mara")]
    assert [edit["page"] for edit in file.with_places({"edits": edits})["edits"]] == [1, 3]


def test_a_scanned_page_among_others_gets_a_warning():
    with pytest.warns(DataWarning, match="a.pdf: there is no text on page 2"):
        assert text_of(at(50, 100, "Mara won."), PICTURE) == "Mara won.\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pdf(PICTURE), "may be a scan"),
        (pdf("", "", ""), "it has 3 pages, and the limit is 2"),
        (pdf(at(0, 9, "Mara won. " * 3)), "limit of 20 characters"),
        (pdf("")[:60], "damaged"),
        (b"Mara won.", "not a PDF"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(monkeypatch, content, message):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    monkeypatch.setattr(limits, "MAX_PDF_CHARACTERS", 20)
    with pytest.raises(InputError, match=message):
        written(open_file(content, "a.pdf"))
