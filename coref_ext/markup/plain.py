"""Plain text."""

import re
from collections.abc import Iterator

from coref_ext.markup.runs import Run, verbatim


def read(source: str) -> Iterator[Run]:
    for paragraph in re.finditer(r"\S.*(?:\n[^\S\n]*\S.*)*", source):
        yield Run([verbatim(source, *paragraph.span())])
