"""Plain text that may hold pasted mail. Headers are not prose, and each message has its own writer."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import NamedTuple

from coref_ext.markup import plain
from coref_ext.markup.runs import Run, line_bounds
from coref_ext.markup.speaker_names import is_prose, name_in
from coref_ext.text.lang.en import layout as english

_MARGIN = re.compile(r"(?:\s*>)*\s*")
# A mail program writes its headers in its user's language, whatever the message's.
_IN_ENGLISH = {
    **dict.fromkeys(["von", "de", "van", "da", "fra", "från"], "from"),
    **dict.fromkeys(["an", "à", "para", "aan", "a", "til", "till"], "to"),
    **dict.fromkeys(
        ["gesendet", "envoyé", "enviado", "enviado el", "verzonden", "inviato", "sendt", "skickat"], "sent"
    ),
    **dict.fromkeys(["datum", "fecha", "data", "dato"], "date"),
    **dict.fromkeys(["betreff", "objet", "asunto", "assunto", "onderwerp", "oggetto", "emne", "ämne"], "subject"),
}
_FIELD = re.compile(
    r"\**(from|to|cc|bcc|sent|sent by|date|when|where|subject|reply-to|importance|priority|attachments?|message-id"
    rf"|in-reply-to|references|received|return-path|mime-version|content-[\w-]+|x-[\w-]+|{'|'.join(_IN_ENGLISH)})"
    r"\**\s?:\**\s*(.*)",
    re.IGNORECASE,
)
_IN_ANY_LANGUAGE = re.compile(r"\d:\d\d.*<\S+@\S+>.{0,20}:$")  # "Am 1.3.19 um 10:00 schrieb Uwe <u@example.com>:"
_ANY_FIELD = re.compile(r"\**[^\W\d_]{1,15}(?: [^\W\d_]{1,15})?\**\s?[:：]\**\s*(.+)")
_ADDRESS = re.compile(r"<[^<>]*>+|\[mailto:[^\[\]]*\]|\S+@\S+")


class Header(NamedTuple):
    """The numbers of the lines that open a message, and its writer if they name one."""

    lines: range
    writer: str | None
    is_attribution: bool = False  # "On Monday, Ann wrote:", whose message may be quoted one level deeper


def read(source: str, writer: str | None = None, outermost: int | None = None) -> Iterator[Run]:
    """The blocks of prose, each with its writer. The arguments are those of `passages`."""
    bounds = line_bounds(source)
    for numbers, name, kind in passages(source, writer, outermost):
        start, end = bounds[numbers[0]][0], bounds[numbers[-1]][1]
        for run in plain.read(source[start:end]):
            yield run.moved(start)._replace(speaker=name, kind=kind if kind and run.kind != "heading" else run.kind)


def passages(
    source: str, writer: str | None, outermost: int | None = None
) -> Iterator[tuple[list[int], str | None, str | None]]:
    """(the numbers of its lines, its writer, any kind for its blocks) for each passage that one person wrote.

    `writer` wrote whatever is under no header, and is quoted `outermost` deep: by default, the least in the text.
    """
    bounds = line_bounds(source)
    headers = {header.lines.start: header for header in find_headers(source, bounds)}
    lines = [(number, *_split(source, start, end)) for number, (start, end) in enumerate(bounds)]
    lines = [line for line in lines if line[2]]
    if outermost is None:
        outermost = min((depth for _, depth, _ in lines), default=0)
    # For each depth of quoting, the writer, and the kind that marks the blocks of someone who is not named.
    writers: dict[int, tuple[str | None, str | None]] = {outermost: (writer, None)}
    spoken: list[tuple[int, int, tuple[str | None, str | None]]] = []  # (message, line, author)
    message = skip_to = 0
    for index, (number, depth, text) in enumerate(lines):
        if header := headers.get(number):
            skip_to, message = header.lines.stop, message + 1
            below = next((line[1] for line in lines[index : index + 50] if line[0] >= skip_to), depth)
            depth += header.is_attribution and below > depth
            writers = {level: author for level, author in writers.items() if level < depth}
            writers[depth] = header.writer, None if header.writer or not spoken else "quote"
        elif english.END_OF_FORWARD.match(text):
            writers[depth], message = (None, "quote"), message + 1
        elif number >= skip_to:
            name, kind = writers.get(depth, (None, "quote" if depth == outermost + 1 else "turn"))
            spoken.append((message, number, (name, kind or ("quote" if depth > outermost else None))))
    for (_, (name, kind)), group in groupby(spoken, key=lambda line: (line[0], line[2])):
        yield [number for _, number, _ in group], name, kind


def find_headers(source: str, bounds: list[tuple[int, int]]) -> Iterator[Header]:
    """Blocks of fields such as "From:", lines such as "Original Message", and "On Monday, Ann wrote:"."""
    lines = [_split(source, start, end) for start, end in bounds]
    number = 0
    while number < len(lines):
        header = _fields(lines, number) or _foreign_fields(lines, number) or _attribution(lines, number)
        if header or english.MAIL_DIVIDER.match(lines[number][1]):
            yield (header := header or Header(range(number, number + 1), None))
        number = header.lines.stop if header else number + 1


def _split(source: str, start: int, end: int) -> tuple[int, str]:
    """A line's depth of quoting, and its text."""
    margin = _MARGIN.match(source, start, end)
    assert margin is not None
    return margin[0].count(">"), source[margin.end() : end].rstrip()


def _fields(lines: list[tuple[int, str]], first: int) -> Header | None:
    fields: dict[str, str] = {}
    stop, key = first, ""
    for number in range(first, min(first + 200, len(lines))):
        depth, text = lines[number]
        found = _FIELD.match(text)
        name = _IN_ENGLISH.get(found[1].lower(), found[1].lower()) if found else ""
        if depth != lines[first][0] or (name == "from" and "from" in fields):
            break
        if found and (number == stop or name not in fields):
            key, stop = name, number + 1
            fields[key] = found[2]
        elif not fields or (text and number > stop) or number > stop + 1:
            break
        elif text:  # a long field runs on, if it is unfinished or another follows
            ahead = (line for _, line in lines[number + 1 : number + 8])
            is_inside = bool(next((line for line in ahead if not line or _FIELD.match(line)), ""))
            if not ((is_inside and key != "subject") or (key in ("to", "cc") and fields[key].endswith((",", ";")))):
                break
            fields[key], stop = f"{fields[key]} {text}", number + 1
    is_mail = len(fields) > 1 and ("subject" in fields or "sent" in fields or "cc" in fields)
    if (is_mail and not fields.keys().isdisjoint(("from", "to"))) or (
        "from" in fields and len(fields) > 1 and ("@" in fields["from"] or len(fields) > 2)
    ):
        return Header(range(first, stop), writer_in(fields.get("from", "")))
    return None


def _foreign_fields(lines: list[tuple[int, str]], first: int) -> Header | None:
    """Outlook's header in any language: a field with a name and an address, one with a time, and at least two more."""
    if "@" not in lines[first][1]:
        return None
    fields = list(takewhile(bool, (_ANY_FIELD.match(text) for _, text in lines[first : first + 5])))
    values = [field[1] for field in fields if field]
    if len(values) < 4 or not re.search(r"@\S+[>\]]$", values[0]) or not re.search(r"\d{4}.*\d[:.]\d\d", values[1]):
        return None
    return Header(range(first, first + len(values)), writer_in(values[0]))


def _attribution(lines: list[tuple[int, str]], first: int) -> Header | None:
    """A line such as "On Monday, Ann wrote:", maybe wrapped. Prose's "Keats wrote:" has no address, time or quoting."""
    text = lines[first][1]
    stop = first + 1
    is_cut = english.SENT_ON.match(text + " ") and not english.WROTE.match(text)
    if is_cut and stop < len(lines) and len(lines[stop][1]) < 80:
        text, stop = f"{text} {lines[stop][1]}", stop + 1
    if ":" not in text:
        return None
    if not (found := english.WROTE.match(text)):
        is_foreign = len(text) < 250 and _IN_ANY_LANGUAGE.search(lines[first][1])
        return Header(range(first, first + 1), None, is_attribution=True) if is_foreign else None
    when = english.SENT_ON.match(_ADDRESS.sub(lambda address: "@" * len(address[0]), found[1]))
    who = found[1][when.end() if when else 0 :]
    is_quoted = next((depth for depth, line in lines[stop : stop + 3] if line), 0) > lines[first][0]
    if not ("@" in who or (when and (is_quoted or re.search(r"\d:\d\d", when[0])))):
        if not is_quoted or len(who.split()) > 6:
            return None
        if not all(word[0].isupper() for word in who.split()):  # "On Monday, Ann wrote:"
            who = who.rpartition(", ")[2] if who.startswith("On ") else ""
    who = re.sub(r"^On \w+, ", "", who)
    return Header(range(first, stop), writer_in(who), is_attribution=True) if who else None


def writer_in(sender: str) -> str | None:
    """The name in `"Haas, Ingrid" <ih@example.com>`, or else the address."""
    name = name_in(english.ON_BEHALF.sub("", _ADDRESS.sub("", sender)).replace('"', "").strip(" '"))
    if address := not name and re.search(r"[\w.+-]+@[\w.-]+\w", sender):
        return address[0]
    return name if name and not is_prose(name) and name.lower() not in ("you", "i", "he", "she", "they") else None
