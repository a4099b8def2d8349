"""Makes an edit in a paragraph's XML, outright or as a revision. The name takes its first letter's formatting."""

import re
from collections.abc import Iterable
from copy import deepcopy
from itertools import count

from coref_ext.containers.word.package import Element, qualified, tag_of
from coref_ext.containers.word.reading import Paragraph
from coref_ext.errors import InputError

AUTHOR = "coref-ext"
_NOT_IN_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class Editor:
    """Give it a paragraph's edits from last to first, so that the offsets of the others stay true."""

    def __init__(self, trees: Iterable[Element], track_changes: bool) -> None:
        self._track_changes = track_changes
        ids = (one.get(qualified(tree, "id"), "") for tree in trees for one in tree.iter("{*}*"))
        self._ids = count(1 + max((int(id) for id in ids if id.isdecimal() and len(id) < 10), default=0))

    def replace(self, paragraph: Paragraph, start: int, end: int, text: str) -> None:
        """Put `text` in place of these characters of the paragraph."""
        atoms = [one for one in paragraph.atoms if max(start, one.start) < min(end, one.start + len(one.text))]
        is_prose = all(atom.role == "prose" for atom in atoms) and any(tag_of(atom.element) == "t" for atom in atoms)
        if not is_prose or end > len(paragraph.text) or _NOT_IN_XML.search(text):
            raise InputError(f"{text[:60]!r} cannot take the place of {paragraph.text[start:end][:60]!r} in Word")
        stretches = [(one.element, max(start - one.start, 0), min(end - one.start, len(one.text))) for one in atoms]
        if self._track_changes:
            self._revise(stretches, text)
            return
        for element, left, right in stretches:
            if tag_of(element) == "t":
                _set_text(element, element.text[:left] + text + element.text[right:])
                text = ""
            else:
                element.getparent().remove(element)

    def _revise(self, stretches: list[tuple[Element, int, int]], text: str) -> None:
        runs = [self._isolated(*stretch) for stretch in stretches]
        name = runs[0].makeelement(runs[0].tag)
        name.extend(deepcopy(style) for style in runs[0].findall("{*}rPr"))
        for change in name.findall("{*}rPr/{*}rPrChange"):
            change.getparent().remove(change)
        name.append(name.makeelement(qualified(name, "t")))
        _set_text(name[-1], text)
        for run in runs:
            run.addprevious(last := self._revision(run, "del"))
            last.append(run)
            for element in run.findall("{*}t"):
                element.tag = qualified(run, "delText")
        if tag_of(last.getparent()) in ("ins", "moveTo"):  # someone else's insertion is cut in two around ours
            self._split_after(last)
            last = last.getparent()
        last.addnext(insertion := self._revision(name, "ins"))
        insertion.append(name)

    def _isolated(self, element: Element, left: int, right: int) -> Element:
        """A run that holds only this stretch of an atom. What comes before the stretch stays in `element`."""
        if tag_of(element) == "t":
            _cut(element, right)
            element = _cut(element, left) if left else element
        self._split_after(element)
        if (previous := element.getprevious()) is not None and tag_of(previous) != "rPr":
            self._split_after(previous)
        return element.getparent()

    def _split_after(self, child: Element) -> None:
        """Move what follows `child` to a copy of its parent, with the same formatting."""
        if not (rest := list(child.itersiblings())):
            return
        parent = child.getparent()
        parent.addnext(copy := parent.makeelement(parent.tag, parent.attrib))
        copy.extend(deepcopy(style) for style in parent.findall("{*}rPr"))
        id = qualified(parent, "id")
        for element in copy.iter("{*}*"):  # no two revisions may have one id
            if id in element.attrib:
                element.set(id, str(next(self._ids)))
        copy.extend(rest)

    def _revision(self, beside: Element, tag: str) -> Element:
        """It has no date, so that the same input always gives the same file."""
        attributes = {qualified(beside, "id"): str(next(self._ids)), qualified(beside, "author"): AUTHOR}
        return beside.makeelement(qualified(beside, tag), attributes)


def _cut(element: Element, at: int) -> Element:
    """Move a text's characters from `at` on, if it has any, to a new text after it. Gives that."""
    rest = element.makeelement(element.tag)
    if at < len(element.text):
        element.addnext(rest)
        _set_text(rest, element.text[at:])
        _set_text(element, element.text[:at])
    return rest


def _set_text(element: Element, text: str) -> None:
    element.text = text
    if text != text.strip():
        element.set(_SPACE, "preserve")
