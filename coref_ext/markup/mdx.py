"""The JavaScript in MDX: imports, exports, expressions and JSX tags.

Any Markdown may be MDX, and MDX's own parser is JavaScript. So these are found first, and masked character for
character, and what is left is read as CommonMark.
"""

import re
from collections.abc import Iterator

from coref_ext.markup.runs import Piece, code, space

# Unicode's noncharacters: the first masks what stands in a sentence as a word, and the second what reads as nothing.
_WORD, _NOTHING = "\ufdd0", "\ufdd1"
_MASKS = re.compile(f"{_WORD}+|{_NOTHING}+")
_CODE_SPAN = r"(?<!`)(?P<ticks>`++)(?:(?!\n[ \t]*\n).){1,2000}?(?<!`)(?P=ticks)(?!`)"
_NEXT = re.compile(
    # What is passed over: fenced and inline code, formulas, addresses, escapes, and other generators' tags.
    r"^(?:[ \t>*+-]|\d+[.)])*+(?P<fence>`{3,}+(?=[^`\n]*$)|~{3,}+).*?(?:^[ \t>]*+(?P=fence)[`~]*+[ \t]*$|\Z)"
    rf"|{_CODE_SPAN}|\$\$[^$]+\$\$|\$(?=[^\s\d{{])[^$\n]{{0,200}}[^\s$]\$(?!\w)|://[^\s<>)]+|\\."
    r"|<!--.{0,2000}?-->|\{%[^{}]*%\}|\{[#:.][^.{}][^{}]*\}|\{[\w:]+\}(?=`)"
    r"|<(?P<raw>script|style|pre|code)\b[^<>{]*>.{0,2000}?</(?P=raw)>"
    # What may be JavaScript.
    r"""|^(?P<statement>import\s+(?:type\s+)?(?:['"{*]|[\w$]+\s*(?:,\s*[{*]|from\s*['"]))"""
    r"|export\s+(?:[{*]|(?:default|const|let|var|function|class|async|type|interface)\b))"
    r"|(?P<expression>\{)|<(?P<closing>/?)(?P<tag>[A-Za-z][\w.-]*+(?=[\s/>])|(?=>))",
    re.MULTILINE | re.DOTALL,
)
_IN_SCRIPT = re.compile(
    r"""(?<!\w)(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')|(?<!:)//.*|/\*(?s:.{0,5000}?)\*/"""
    r"|[(=,] ?/(?![/*>])(?:\\.|[^/\\\n])++/(?=[a-z]*[.,;)])|[{}`]|\n[ \t]*(?=\n)"
)
_IN_TEMPLATE = re.compile(r"\\.|\$\{|`")
_IN_TAG = re.compile(r"""(?:[\s\w:.$=-]|"[^"]*+"|'[^']*+')*+(\{|/?>)""")
_IN_STATEMENT = re.compile(r"[{`]|\n[ \t]*\n(?![ \t)\]])|\Z")
_COMPONENT = re.compile(r"$|[A-Z].*[a-z]|\w+\.")  # <P> and <DIV> are HTML
_CODE_COMPONENT = re.compile(r"\w*(?:Code|CodeBlock|Highlighter|Kbd|Math)|Pre")
_NO_WORD = re.compile(r"""\{\s*(?:/\*.*\*/|["'] ["'])\s*\}""", re.DOTALL)
_LONGEST = 50_000  # characters of one expression
_LONGEST_LINE = 200


def masked_lines(text: str) -> tuple[list[str], list[str]]:
    """The lines with their JavaScript masked, and the same as the parser should see them.

    There a line of tags is blank, and an element's children are not indented, which would make them code.
    """
    scanner = _Scanner(text)
    parts, done = [], 0
    for start, end, mask in scanner.scripts():
        parts += [text[done:start], _masked(text[start:end], mask)]
        done = end
    masked = "".join([*parts, text[done:]])
    parts, done = [], 0
    for start, end in scanner.elements:
        parts += [masked[done:start], re.sub(r"\n[ \t]+", "\n", masked[start:end])]
        done = end
    lines = "".join([*parts, masked[done:]]).split("\n")
    return masked.split("\n"), [line if line.strip(_NOTHING + " \t") else "" for line in lines]


def without_code_spans(html: str) -> str:
    """MDX reads Markdown inside an HTML block, so backticks there are code."""
    return re.sub(_CODE_SPAN, lambda span: _masked(span[0], _WORD), html, flags=re.DOTALL)


def unmasked(piece: Piece, masked: str) -> Iterator[Piece]:
    """The piece with each expression as one word. The spaces in that word keep it from being copied as a name."""
    if piece.is_code:
        yield piece._replace(text=_MASKS.sub("{ … }", piece.text))
        return
    done = 0
    for mask in _MASKS.finditer(piece.text):
        start, end = piece.start + mask.start(), piece.start + mask.end()
        yield piece._replace(text=piece.text[done : mask.start()], start=piece.start + done, end=start)
        if mask[0][0] == _WORD:
            yield code("{ … }", start, end)
        elif masked[end : end + 1].isalnum():
            yield space(start)
        done = mask.end()
    yield piece._replace(text=piece.text[done:], start=min(piece.start + done, piece.end))


def _masked(script: str, mask: str) -> str:
    """Each line keeps its indent, by which the parser tells what block it is in."""
    return "\n".join((mask * len(line.lstrip())).rjust(len(line)) for line in script.split("\n"))


class _Scanner:
    def __init__(self, text: str) -> None:
        self.text = text
        self.elements: list[tuple[int, int]] = []  # (start, end) of the outermost JSX elements
        self._open: dict[str, list[int]] = {}  # by name, the starts of those that are open
        self._allowance = 10 * len(text)  # characters to search in vain, so that stray braces take linear time

    def scripts(self) -> Iterator[tuple[int, int, str]]:
        """(start, end, mask) for each stretch of JavaScript."""
        at = 0
        while found := _NEXT.search(self.text, at):
            start, end, mask = found.start(), None, _NOTHING
            if found["statement"]:
                end = self._statement_end(start)
            elif found["expression"]:
                end = self._script_end(start, is_block=not self._before(start).strip() and not self._is_code(start))
                mask = _NOTHING if end and _NO_WORD.fullmatch(self.text, start, end) else _WORD
            elif found["tag"] is not None:
                end, mask = self._tag(found)
            if end:
                yield start, end, mask
            at = end or found.end()

    def _before(self, at: int) -> str:
        return self.text[max(0, at - _LONGEST_LINE) : at].rpartition("\n")[2]

    def _is_code(self, at: int) -> bool:
        """Whether the line is indented as CommonMark's code is, with no element open around it."""
        return self._before(at).startswith(("    ", "\t")) and not self._open

    def _statement_end(self, at: int) -> int | None:
        if re.match(r"[^#].*[\w,]$", self._before(max(0, at - 1))):  # a paragraph was wrapped before "export"
            return None
        while (found := _IN_STATEMENT.search(self.text, at)) and found[0] in ("{", "`"):
            at = self._script_end(found.start(), is_block=True) or found.end()
        return found.start() if found else None

    def _script_end(self, start: int, is_block: bool) -> int | None:
        """Where the brace or template string at `start` is closed. Only a block may hold a blank line."""
        text, opened, at = self.text, [start], start + 1
        limit = start + max(_LONGEST_LINE, min(_LONGEST, self._allowance))
        while opened:
            in_template = text[opened[-1]] == "`"
            found = (_IN_TEMPLATE if in_template else _IN_SCRIPT).search(text, at, limit)
            if not found or (found[0].isspace() and not is_block):
                self._allowance -= (found.end() if found else limit) - start
                return None
            at = found.end()
            if found[0] == ("`" if in_template else "}"):
                opened.pop()
            elif found[0] in ("{", "${", "`"):
                opened.append(at - 1)
        return at

    def _tag(self, found: re.Match[str]) -> tuple[int | None, str]:
        """The end and the mask of a JSX tag. A tag of plain HTML has no end here, and is left to the parser."""
        name, start, at = found["tag"], found.start(), found.end()
        is_jsx = bool(_COMPONENT.match(name) or name in self._open)
        while (part := _IN_TAG.match(self.text, at, start + _LONGEST)) and part[1] == "{":
            at, is_jsx = self._script_end(part.start(1), is_block=True) or len(self.text), True
        if not part or not is_jsx:
            return None, _NOTHING
        end = part.end()
        if found["closing"]:
            if name in self._open:
                opening = self._open[name].pop()
                if not self._open[name]:
                    del self._open[name]
                while self.elements and self.elements[-1][1] > opening:
                    opening = min(opening, self.elements.pop()[0])
                self.elements.append((opening, end))
        elif part[1] == ">":
            is_code = _CODE_COMPONENT.fullmatch(name) or name in ("script", "style", "pre", "code")
            if is_code and (closing := self.text.find(f"</{name}>", end, end + _LONGEST)) >= 0:
                return closing + len(f"</{name}>"), _WORD
            if not self._before(start).strip() and not self._is_code(start):
                self._open.setdefault(name, []).append(start)
        return end, _NOTHING
