import io
import re
import sys
import zipfile

import docx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree

from coref_ext.common import limits
from coref_ext.containers.opening import open_file
from coref_ext.errors import InputError, MissingExtraError
from coref_ext.rewriting.edits import Edit
from tests.containers.support import SHE, blocks, written

W = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
OPENING = f'xmlns:w="{W}" xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'
STYLES = [
    "",
    "<w:rPr><w:b/></w:rPr>",
    '<w:rPr><w:i/><w:rPrChange w:id="@" w:author="Al"><w:rPr/></w:rPrChange></w:rPr>',
]
AROUND = ["{}", "{}", "<w:hyperlink>{}</w:hyperlink>", '<w:ins w:id="@" w:author="Al">{}</w:ins>']
DELETED = '<w:del w:id="@" w:author="Al"><w:r><w:delText>x</w:delText></w:r></w:del>'
BETWEEN = ["", "", '<w:bookmarkStart w:id="@" w:name="a"/>', DELETED]


def package(body, notes=""):
    def links(kind, target):
        return f'<Relationships><Relationship Type="{LINKS}/{kind}" Target="{target}"/></Relationships>'

    with zipfile.ZipFile(result := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("_rels/.rels", links("officeDocument", "/word/document2.xml"))
        file.writestr("word/_rels/document2.xml.rels", links("footnotes", "footnotes.xml"))
        file.writestr("word/document2.xml", f"<w:document {OPENING}><w:body>{body}</w:body></w:document>")
        file.writestr("word/footnotes.xml", f"<w:footnotes {OPENING}>{notes}</w:footnotes>")
        file.writestr("word/media/a.png", b"she")
    return result.getvalue()


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as file:
        return {name: file.read(name) for name in file.namelist()}


def tree(content):
    return etree.fromstring(members(content)["word/document2.xml"])


def find(root, path):
    return root.xpath(path, namespaces={"w": W})


def run(text):
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*content):
    return f"<w:p>{''.join(content)}</w:p>"


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{one}"/></w:r>' for one in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


@st.composite
def paragraphs(draw):
    text = " ".join(draw(st.lists(st.sampled_from(["she", "She", "won", "&", "\t"]), min_size=1, max_size=6)))
    cuts = sorted(draw(st.sets(st.integers(0, len(text)), max_size=5)) | {0, len(text)})
    content = []
    for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
        own = run(text[start:end].replace("&", "&amp;")).replace("\t", '</w:t><w:tab/><w:t xml:space="preserve">')
        own = own.replace("<w:r>", "<w:r>" + draw(st.sampled_from(STYLES)))
        content += [draw(st.sampled_from(AROUND)).format(own), draw(st.sampled_from(BETWEEN))]
    return draw(st.sampled_from(["{}", "<w:tbl><w:tr><w:tc>{}</w:tc></w:tr></w:tbl>"])).format(paragraph(*content))


def letters(root, without):
    """Each character with its formatting and its reviser, leaving out one kind of our revisions."""
    found = []
    for element in find(root, f"(//w:t|//w:delText|//w:tab|//w:p)[not(ancestor::w:{without}[@w:author='coref-ext'])]"):
        own = [one.tag for one in find(element, "../w:rPr/*|ancestor::w:hyperlink|ancestor::*[@w:author='Al']")]
        found += [
            (letter, own) for letter in {f"{{{W}}}p": "\n", f"{{{W}}}tab": "\t"}.get(element.tag, element.text or "")
        ]
    return found


def accepted(root):
    return ["".join(find(one, ".//w:t/text()")) for one in find(root, "//w:p")]


@settings(max_examples=60)
@given(st.lists(paragraphs(), min_size=1, max_size=3), st.sampled_from([SHE, re.compile(r"[Ss]he won|won")]))
def test_only_the_edited_words_change(body, pattern):
    ids = iter(range(1000))
    content = package(re.sub("@", lambda _: str(next(ids)), "".join(body)))
    plain, tracked = (
        written(open_file(content, "a.docx", track_changes=track), "A & <B>", pattern) for track in (False, True)
    )
    assert written(open_file(content, "a.docx")) == content
    for after in plain, tracked:
        assert accepted(tree(after)) == [pattern.sub("A & <B>", text) for text in accepted(tree(content))]
        assert members(after) | {"word/document2.xml": ""} == members(content) | {"word/document2.xml": ""}
        assert not find(tree(after), "//w:t[not(@xml:space)][starts-with(., ' ')] | //w:del//w:t | //w:ins//w:ins")
    assert [one.tag for one in tree(plain).iter()] == [one.tag for one in tree(content).iter()]
    assert letters(tree(tracked), without="ins") == letters(tree(content), without="ins")  # rejected, it is as it was
    assert len(find(tree(tracked), "//@w:id")) == len(set(find(tree(tracked), "//@w:id")))


def test_notes_and_text_boxes_follow_their_paragraph_and_are_edited():
    box = f"<w:txbxContent>{paragraph(run('In a box she won.'))}</w:txbxContent>"
    drawing = f"<mc:AlternateContent><mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback></mc:AlternateContent>"
    cited = paragraph(run("Mara ran."), f'<w:r><w:footnoteReference w:id="2"/>{drawing}</w:r>', run(" Then she won."))
    content = package(
        cited + paragraph(run("Last.")), f'<w:footnote w:id="2">{paragraph(run("So she says."))}</w:footnote>'
    )
    texts = [text for *_, text in blocks(next(open_file(content).parts()))]
    assert texts == ["Mara ran. Then she won.", "So she says.", "In a box she won.", "Last."]
    after = members(written(open_file(content), "Mara"))
    assert after["word/document2.xml"].count(b"In a box Mara won.") == 2
    assert b"So Mara says." in after["word/footnotes.xml"]


def test_what_word_would_write_anew_is_fixed_and_what_is_unseen_is_not_read():
    content = package(
        paragraph(
            field("REF a", "cited"),
            field('HYPERLINK "x"', "link"),
            f'<w:fldSimple w:instr="TITLE">{run("title")}</w:fldSimple>',
            f"<w:sdt><w:sdtPr><w:dataBinding/></w:sdtPr><w:sdtContent>{run('bound')}</w:sdtContent></w:sdt>",
            "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>",
            f"<w:moveFrom>{run('gone')}</w:moveFrom><w:moveTo>{run('moved')}</w:moveTo>",
        )
    )
    pieces = [(one.text, one.is_fixed) for own in next(open_file(content).parts()).runs for one in own.pieces]
    assert pieces == [("cited", True), ("link", False), ("titlebound", True), ("moved", False)]


def test_words_own_styles_give_the_kinds_of_block():
    document = docx.Document()
    styles = {"Heading 2": "heading", "Normal": "paragraph", "List Bullet": "item", "Quote": "quote", "macro": None}
    for style in styles:
        document.add_paragraph("Then she won.", style)
    document.add_table(1, 1).cell(0, 0).text = "Then she won."
    document.save(saved := io.BytesIO())
    file = open_file(saved.getvalue(), "a.docx")
    assert [kind for kind, *_ in blocks(next(file.parts()))] == [*filter(None, styles.values()), "cell"]
    after = docx.Document(io.BytesIO(written(file, "Mara")))
    assert [(one.style.name, one.text) for one in after.paragraphs] == [(style, "Then Mara won.") for style in styles]


@pytest.mark.parametrize(("start", "end", "text"), [(0, 0, "a"), (0, 3, "\0"), (2, 6, "a"), (5, 14, "a")])
def test_an_edit_that_word_cannot_take_is_refused(start, end, text):
    file = open_file(package(paragraph(run("she"), "<w:r><w:drawing/></w:r>", run(" won")) * 2))
    with pytest.raises(InputError, match="cannot take the place"):
        list(file.write([[Edit(start, end, text, 0, 1.0)]]))


def test_a_transcript_has_speakers():
    turns = ["Priya Nair: I sent it.", "Tom Ruiz: I got it.", "Priya Nair: I am glad."]
    (part,) = open_file(package("".join(paragraph(run(turn)) for turn in turns))).parts()
    assert [f"{speaker}: {text}" for _, speaker, text in blocks(part)] == turns


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"Mara said she won.", "not a Word file"),
        (package("")[:-30], "damaged"),
        (package("<w:p>"), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "locked with a password"),
        (package(" " * 200_000), "unpacks to 200,"),
        (package(" " * 60_000), "bytes of XML"),
        (package("<w:p/>" * 1000), "1,000 tags and attributes"),
        (package("<w:p a='' b='' c=''/>" * 250), "1,000 tags and attributes"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_refused(monkeypatch, content, message):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_XML_BYTES", 50_000)
    monkeypatch.setattr(limits, "MAX_XML_NODES", 1000)
    with pytest.raises(InputError, match=message):
        open_file(content, "a.docx")


@pytest.mark.parametrize(("library", "extra"), [("lxml", "docx"), ("pypdfium2", "pdf"), ("pyarrow", "parquet")])
def test_a_missing_library_names_its_extra(monkeypatch, library, extra):
    for name in [name for name in sys.modules if re.match(r"coref_ext\.containers\.(word|pdf|parquet)", name)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MissingExtraError, match=rf'pip install "\.\[{extra}\]"'):
        open_file(b"", f"a.{extra}")
