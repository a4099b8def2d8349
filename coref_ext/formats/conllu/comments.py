"""The comments of CoNLL-U that its reader and its writer both know."""

import re

NEWDOC = ("newdoc", "newdoc id")
LANGUAGE = "meta::lang"
UNSPLIT = "meta::sentences"


def comment_of(text: str) -> tuple[str, str]:
    """The key and value of a comment: "# sent_id = 3" gives ("sent_id", "3")."""
    key, _, value = text.strip()[1:].partition("=")
    return " ".join(key.strip().split(maxsplit=1)), value.strip()


def usual_sentence_ids(id: str, count: int) -> list[str]:
    """The ids that a document's sentences get where they have none."""
    name = re.sub(r"[\s/]", "_", id)
    return [f"{name}-{number}" for number in range(1, count + 1)]
