"""The syntax head's parses of the tests' sentences, recorded so that a test of the rules needs no model.

`COREF_RECORD=1 pytest FILE` adds the sentences that are missing. Delete the file first to record them all again.
"""

import json
import os
from functools import cache
from pathlib import Path

from coref_ext.document import Parse

RECORD = Path(__file__).parent.parent / "fixtures/parses.jsonl"


@cache
def _recorded():
    rows = map(json.loads, RECORD.read_text("utf-8").splitlines() if RECORD.exists() else [])
    return {words: Parse(tags.split(), [*map(int, heads.split())], arcs.split()) for words, tags, heads, arcs in rows}


@cache
def _resolver():
    import coref_ext

    return coref_ext.load(os.environ.get("COREF_PARSER", "coref://english"))


def parsed(document):
    """The document as a model with a syntax head would hand it on."""
    known, bounds = _recorded(), document.sentence_bounds
    sentences = [" ".join(words) for words in document.sentences]
    if missing := [one for one in sentences if one not in known]:
        assert os.environ.get("COREF_RECORD"), f"{RECORD} lacks {missing[0]!r}: run this test with COREF_RECORD=1"
        whole = _resolver().resolve(document).document.labels.parse
        with RECORD.open("a", encoding="utf-8") as lines:
            for words, start, stop in zip(sentences, bounds, bounds[1:], strict=False):
                if words not in known:
                    known[words] = whole.excerpt(start, stop)
                    columns = (" ".join(map(str, column)) for column in known[words])
                    print(json.dumps([words, *columns], ensure_ascii=False), file=lines)
    return document.with_labels(parse=Parse.join(known[one] for one in sentences))
