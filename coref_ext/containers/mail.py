"""A message, or a mailbox of them. All but the edited bodies comes back byte for byte."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, pairwise

from coref_ext.common import limits
from coref_ext.containers import mime
from coref_ext.containers.base import Container, Edits, Part
from coref_ext.errors import InputError
from coref_ext.markup import html_mail, mail
from coref_ext.markup.files import TextFile
from coref_ext.rewriting.edits import Rewritten

_ENVELOPE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:From [^\n]*\n)?")  # what may come before the headers


class Mail(Container):
    """Each plain or HTML body is a document, spoken by its sender. A mailbox streams."""

    def load(self) -> None:
        """Check that the file opens as mail does."""
        self.is_boxed = self.format == "mbox"
        self.media_type = "application/mbox" if self.is_boxed else "message/rfc822"
        if not self.is_boxed:
            self._bodies(self.read())
            return
        with self.open() as file:
            if (opening := file.read(1000).removeprefix(b"\xef\xbb\xbf").lstrip()) and opening[:5] != b"From ":
                raise InputError('this is not a mailbox: it does not open with "From ". For one message, use .eml')

    def parts(self) -> Iterator[Part]:
        """In a mailbox, a message that cannot be read gets a warning, and has no parts."""
        for number, (message, _) in enumerate(self._messages(), 1):
            try:
                bodies = self._bodies(message)
            except InputError as error:
                self.warn(f"message {number} is left as it is: {error.cause}")
                continue
            if any(body.is_signed for body, _ in bodies):
                self.warn(f"message {number} is not edited, since that would break its signature")
            seen: Counter[str] = Counter()
            for body, file in bodies:
                place = f"message {number}" + " html" * (body.format == "html")
                seen[place] += 1
                place += f" part {seen[place]}" * (seen[place] > 1)
                if body.format == "html":
                    runs = html_mail.read(file.text, body.writer)
                else:
                    runs = mail.read(file.text, body.writer, outermost=0)
                if body.is_signed:
                    runs = (run._replace(pieces=[one._replace(is_fixed=True) for one in run.pieces]) for run in runs)
                yield Part(file.text, body.format, place, runs, body.is_copy)

    def write(self, edits: Edits) -> Iterator[bytes]:
        """A message at a time."""
        waiting = iter(edits)
        for message, gap in self._messages():
            try:
                bodies = self._bodies(message)
            except InputError:
                bodies = []
            pieces, done = [], 0
            for body, file in bodies:
                if own := next(waiting):
                    text = Rewritten(file.text, list(own)).text
                    pieces += [message[done : body.start], mime.encoded(message, body, self.is_boxed, file, text)]
                    done = body.end
            yield (_with_length(b"".join(pieces) + message[done:]) if pieces else message) + gap

    def _bodies(self, message: bytes) -> list[tuple[mime.Body, TextFile]]:
        envelope = _ENVELOPE.match(message)
        bodies = mime.bodies(message, envelope.end() if envelope else 0)
        return [(body, mime.decoded(message, body, self.is_boxed, self.encoding)) for body in bodies]

    def _messages(self) -> Iterator[tuple[bytes, bytes]]:
        """Each message, and the blank line after it."""
        if not self.is_boxed:
            yield self.read(), b""
            return
        message = bytearray()
        with self.open() as file:
            lines = iter(partial(file.readline, limits.MAX_FILE_BYTES + 1), b"")
            for line, following in pairwise(chain(lines, [b""])):
                if line.startswith(b"From ") and mime.FIELD.match(following) and message and not message.isspace():
                    yield _without_gap(bytes(message))
                    message.clear()
                message += line
                if len(message) > limits.MAX_FILE_BYTES:
                    raise InputError(f"a message is larger than the limit of {limits.MAX_FILE_BYTES:,} bytes")
        if message:
            yield _without_gap(bytes(message))


def _without_gap(message: bytes) -> tuple[bytes, bytes]:
    gap = next((gap for gap in (b"\r\n", b"\n") if message.endswith(b"\n" + gap)), b"")
    return message.removesuffix(gap), gap


def _with_length(message: bytes) -> bytes:
    """Some programs find the next message by the header Content-Length, so it must stay true."""
    if not (blank := re.search(rb"\n\r?\n", message)):
        return message
    headers, content = message[: blank.end()], message[blank.end() :]
    return re.sub(rb"(?im)^(content-length:[ \t]*)\d+", rb"\g<1>%d" % len(content), headers) + content
