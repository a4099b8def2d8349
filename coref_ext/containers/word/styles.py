"""What a Word file's formatting says of its text: headings, quotations, code, and what is hidden."""

import re
from collections.abc import Iterator

from coref_ext.containers.word.package import Element, qualified, value_of

# A built-in style's name is saved in English, whatever the user's language. These are Word's, LibreOffice's, Pandoc's.
_KINDS = {
    "heading": re.compile(r"heading( \d)?|(sub)?title|(toc|contents|index) (\d|heading)|table heading"),
    "code": re.compile(r"(source |html )?code( block| char)?|html preformatted|preformatted text|macro"),
    "inline code": re.compile(r"verbatim char|source text|teletype|html (keyboard|sample|typewriter|variable)"),
    "quote": re.compile(r"(intense )?quote|block (text|quotation)|quotations"),
    "caption": re.compile(r"(image |table )?caption"),
    "signature": re.compile(r"signature|closing"),
}
_OFF = (None, "0", "false", "off")


class Styles:
    """Looks a property up on a paragraph or run, then on its style, then on those that the style is based on."""

    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.iterfind("{*}style")
        self._styles = {style.get(qualified(style, "styleId")): style for style in styles}

    def kind_of_paragraph(self, paragraph: Element) -> str:
        """A kind of block, or "code"."""
        chain = list(self._chain(paragraph, "pPr/pStyle"))
        if kind := _named_kind(chain):
            return kind.removeprefix("inline ")
        if _inherited(chain, "pPr/outlineLvl") not in (None, "9"):  # 9 is the level of body text
            return "heading"
        if _inherited(chain, "pPr/numPr/numId") not in (None, "0"):
            return "item"
        return "cell" if paragraph.getparent().tag.endswith("}tc") else "paragraph"

    def kind_of_run(self, run: Element) -> str:
        """One of "hidden", "raised", "code" and "prose"."""
        if run.find("{*}rPr") is None:
            return "prose"
        chain = list(self._chain(run, "rPr/rStyle"))
        if _inherited(chain, "rPr/vanish") not in _OFF:
            return "hidden"
        if _inherited(chain, "rPr/vertAlign") == "superscript":
            return "raised"
        return "code" if _named_kind(chain).endswith("code") else "prose"

    def _chain(self, element: Element, path: str) -> Iterator[Element]:
        yield element
        name, seen = value_of(element, path), set()
        while name is not None and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value_of(self._styles[name], "basedOn")


def _inherited(chain: list[Element], path: str) -> str | None:
    return next((value for element in chain if (value := value_of(element, path)) is not None), None)


def _named_kind(chain: list[Element]) -> str:
    names = ((value_of(style, "name") or "").lower() for style in chain[1:])
    return next((kind for name in names for kind, pattern in _KINDS.items() if pattern.fullmatch(name)), "")
