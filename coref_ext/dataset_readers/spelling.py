"""How a word is spelt on its way into an encoder. Documents keep their words as written."""

TREEBANK_ESCAPES = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "``": '"',
    "''": '"',
    "/.": ".",
    "/?": "?",
}
LONGEST_WORD = 100  # characters; the rest of a URL or a hash tells an encoder nothing


def for_encoder(word: str) -> str:
    """The word without treebank escapes or lone surrogates, and never empty."""
    return TREEBANK_ESCAPES.get(word) or word[:LONGEST_WORD].encode(errors="replace").decode().strip() or "_"
