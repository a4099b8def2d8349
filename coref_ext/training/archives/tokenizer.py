"""The encoder's tokenizer, which the small form keeps compressed: as text it would be a fifth of the whole."""

import gzip
from pathlib import Path

from coref_ext.common import limits
from coref_ext.errors import CorefError

PLAIN = "tokenizer.json"
COMPRESSED = "tokenizer.json.gz"


def compress_tokenizer(folder: Path) -> None:
    if (folder / PLAIN).exists():
        (folder / COMPRESSED).write_bytes(gzip.compress((folder / PLAIN).read_bytes(), mtime=0))
        (folder / PLAIN).unlink()


def read_tokenizer(folder: Path) -> bytes:
    if not (folder / COMPRESSED).exists():
        return (folder / PLAIN).read_bytes()
    with gzip.open(folder / COMPRESSED) as file:
        content = file.read(limits.MAX_UNPACKED_BYTES + 1)
    if len(content) > limits.MAX_UNPACKED_BYTES:
        raise CorefError(f"{COMPRESSED} unpacks to more than the limit of {limits.MAX_UNPACKED_BYTES:,} bytes")
    return content
