import re
from collections import defaultdict
from typing import NamedTuple

import pytest

from coref_ext.document import Document, RawText, Source, Span


class Gold(NamedTuple):
    document: Document
    tags: list[str]


def read_gold(path):
    """An OntoGUM file, with its `# text` lines joined by spaces as the raw text. Shares no code with our readers."""
    texts, sentences, tags = [], [], []
    opened, clusters = defaultdict(list), defaultdict(set)
    for line in path.read_text(encoding="utf-8").split("\n"):
        columns = line.split("\t")
        if line.startswith("# text = "):
            texts.append(line.removeprefix("# text = "))
            sentences.append([])
        elif columns[0].isdigit():
            brackets = "".join(re.findall(r"Entity=([^|]+)", columns[9]))
            for opens, entity, closes in re.findall(r"(\(?)(\d+)(\)?)", brackets):
                if opens:
                    opened[entity].append(len(tags))
                if closes:
                    clusters[entity].add(Span(opened[entity].pop(), len(tags)))
            sentences[-1].append(columns[1])
            tags.append(columns[4])
    text, offsets, end = " ".join(texts), [], 0
    for word in (word for sentence in sentences for word in sentence):
        start = text.index(word, end)
        end = start + len(word)
        offsets.append((start, end))
    return Gold(
        Document(sentences, clusters=list(map(sorted, clusters.values())), source=Source(raw=RawText(text, offsets))),
        tags,
    )


@pytest.fixture(scope="session")
def ontogum_gold(corpora):
    """The documents of OntoGUM's train and dev splits, with their tags."""
    listing = (corpora / "gum" / "splits.md").read_text(encoding="utf-8")
    splits = {}
    for split in ("train", "dev"):
        names = re.findall(r"GUM_\w+", listing.split(f"## {split}\n")[1].split("##")[0])
        paths = [corpora / "gum" / "coref" / "ontogum" / "conllu" / f"{name}.conllu" for name in names]
        splits[split] = [read_gold(path) for path in paths if path.exists()]
    assert (len(splits["train"]), len(splits["dev"])) == (177, 30)
    return splits


@pytest.fixture(scope="session")
def marked():
    """Reads "[1 Mara] said [1 she] won" as a document and its clusters. `tokens` splits at spaces alone."""
    from coref_ext.text.tokenize import tokenize

    def read(markup, tokens=False):
        text, opened, found = "", [], defaultdict(list)
        for part in re.split(r"(\[\d+ |\])", markup):
            if re.fullmatch(r"\[\d+ ", part):
                opened.append((part, len(text)))
            elif part == "]":
                entity, start = opened.pop()
                found[entity].append((start, len(text)))
            else:
                text += part
        document = Document([text.split(" ")], source=Source(has_sentences=False)) if tokens else tokenize(text)
        firsts = {start: index for index, (start, _) in enumerate(document.as_text.offsets)}
        lasts = {end: index for index, (_, end) in enumerate(document.as_text.offsets)}
        return document, [sorted(Span(firsts[start], lasts[end]) for start, end in spans) for spans in found.values()]

    return read
