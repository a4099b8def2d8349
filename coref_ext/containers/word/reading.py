"""A Word file's paragraphs in reading order, as they are with every tracked change accepted."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from coref_ext.containers.word.package import Element, Package, qualified, tag_of, value_of
from coref_ext.containers.word.styles import Styles
from coref_ext.markup.runs import Piece, code

_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOTES = {"footnoteReference": "footnotes", "endnoteReference": "endnotes"}
_DRAWINGS = ("drawing", "pict", "object", "AlternateContent", "sym", "ruby")
_NOT_READ = ("pPr", "rPr", "sdtPr", "del", "moveFrom")
_OBJECT = "\ufffc"  # holds the place of a picture, so that no edit reaches across it


class Atom(NamedTuple):
    """A child of a run, such as some text or a tab, and what it adds to its paragraph's text."""

    element: Element
    start: int
    text: str
    role: str  # "prose", "fixed", "code", or a "mark" that is not read, such as a footnote's number


@dataclass
class Paragraph:
    """A paragraph of the package's tree `part`."""

    part: str
    kind: str
    atoms: list[Atom] = field(default_factory=list)
    twin: "Paragraph | None" = None  # Word saves a text box twice, the second time for older programs

    @property
    def text(self) -> str:
        """Runs add nothing between them, so a word that they split is whole here."""
        return "".join(atom.text for atom in self.atoms)

    def add(self, element: Element, text: str, role: str) -> None:
        """Append an atom."""
        start = self.atoms[-1].start + len(self.atoms[-1].text) if self.atoms else 0
        self.atoms.append(Atom(element, start, text, role))

    def pieces(self) -> Iterator[Piece]:
        """Its prose, with offsets into `text`."""
        for role, group in groupby(self.atoms if self.kind != "code" else [], key=lambda atom: atom.role):
            atoms = list(group)
            text, start = "".join(atom.text for atom in atoms), atoms[0].start
            if role == "code" and text.strip():
                left, right = start + len(text) - len(text.lstrip()), start + len(text.rstrip())
                yield Piece(text[: left - start], start, left)
                yield code(text, left, right)
                yield Piece(text[right - start :], right, start + len(text))
            elif role != "mark":
                yield Piece(text, start, start + len(text), is_fixed=role == "fixed")


class Reader:
    """Text boxes and notes come after the paragraph that holds or cites them, where their pronouns have context."""

    def __init__(self, package: Package) -> None:
        self._body = package.trees["document"]
        self._styles = Styles(package.trees.get("styles"))
        self._notes = {
            (part, note.get(qualified(note, "id"))): note
            for part in _NOTES.values()
            for note in (package.trees[part].iterfind("{*}*") if part in package.trees else [])
        }

    def paragraphs(self) -> list[Paragraph]:
        """Those that have text."""
        return [one for one in self._story(self._body, "document") if one.text.strip(f" \t\n{_OBJECT}")]

    def _story(self, root: Element, part: str) -> list[Paragraph]:
        """The body, a note or a text box."""
        fields: list[str] = []  # the instructions of the fields that are open. One may span paragraphs.
        found: list[Paragraph] = []
        goes_on = False
        for element in _outermost(root, "p"):
            if not goes_on:
                found.append(paragraph := Paragraph(part, self._styles.kind_of_paragraph(element)))
            self._inline(element, paragraph, fields, found, is_fixed=_is_generated(element))
            goes_on = value_of(element, "pPr/rPr/del") is not None and tag_of(element.getparent()) != "tc"
        return found

    def _inline(
        self, parent: Element, paragraph: Paragraph, fields: list[str], found: list[Paragraph], is_fixed: bool
    ) -> None:
        for child in parent:
            tag = tag_of(child)
            if tag in ("oMath", "oMathPara"):
                paragraph.add(child, "".join(text.text or "" for text in child.iter("{*}t")), "code")
            elif tag == "r":
                self._run(child, paragraph, fields, found, is_fixed)
            elif tag == "AlternateContent":  # two spellings of the same runs, of which only one would be edited
                for choice in child[:1]:
                    self._inline(choice, paragraph, fields, found, is_fixed=True)
            elif tag not in _NOT_READ:
                is_field = tag == "fldSimple" and not _is_link(child.get(qualified(child, "instr"), ""))
                self._inline(child, paragraph, fields, found, is_fixed or is_field or _is_bound(child))

    def _run(
        self, run: Element, paragraph: Paragraph, fields: list[str], found: list[Paragraph], is_fixed: bool
    ) -> None:
        kind = self._styles.kind_of_run(run)
        for child in run:
            tag = tag_of(child)
            if tag == "fldChar":
                step = child.get(qualified(child, "fldCharType"))
                fields[:] = [*fields, ""] if step == "begin" else fields[:-1] if step == "end" else fields
            elif tag == "instrText" and fields:
                fields[-1] += child.text or ""
            elif kind == "hidden":
                continue
            elif tag == "t" or tag in _CHARACTERS:
                role = {"raised": "mark", "code": "code"}.get(kind, "prose")
                # Word writes a field's result anew, so an edit there would be lost. A link's text is the writer's.
                is_result = is_fixed or not all(map(_is_link, fields))
                text = _CHARACTERS.get(tag, child.text or "")
                role = "prose" if text.isspace() and role == "mark" else role
                paragraph.add(child, text, "fixed" if is_result and role == "prose" else role)
            elif tag in _NOTES:
                paragraph.add(child, "*", "mark")
                note = self._notes.pop((_NOTES[tag], child.get(qualified(child, "id"))), None)
                found += [] if note is None or paragraph.part != "document" else self._story(note, _NOTES[tag])
            elif tag in _DRAWINGS:
                paragraph.add(child, _OBJECT, "mark")
                found += self._boxes(child, paragraph.part)

    def _boxes(self, drawing: Element, part: str) -> list[Paragraph]:
        forms = drawing.findall("{*}*") if tag_of(drawing) == "AlternateContent" else [drawing]
        read = [[one for box in _outermost(form, "txbxContent") for one in self._story(box, part)] for form in forms]
        first, *others = [paragraphs for paragraphs in read if paragraphs] or [[]]
        for paragraph, twin in zip(first, others[-1] if others else [], strict=False):
            paragraph.twin = twin if twin.text == paragraph.text else None
        return first


def _outermost(parent: Element, tag: str) -> Iterator[Element]:
    for child in parent:
        if tag_of(child) == tag:
            yield child
        elif tag_of(child) not in (*_NOT_READ, "Fallback"):
            yield from _outermost(child, tag)


def _is_link(instruction: str) -> bool:
    return instruction.lstrip().upper().startswith("HYPERLINK")


def _is_bound(element: Element) -> bool:
    """Whether it is a content control that Word fills in from elsewhere, or that is locked."""
    return tag_of(element) == "sdt" and (
        any(value_of(element, f"sdtPr/{name}") for name in ("dataBinding", "showingPlcHdr", "dropDownList"))
        or value_of(element, "sdtPr/lock") in ("contentLocked", "sdtContentLocked")
    )


def _is_generated(paragraph: Element) -> bool:
    return any(map(_is_bound, paragraph.iterancestors("{*}sdt")))
