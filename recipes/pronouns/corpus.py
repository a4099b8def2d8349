"""The labelled pronouns with their texts, as JSON lines for an `exhaustive` corpus of `partial_labels`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import networkx
import typer
from more_itertools import map_reduce

from benchmarks.accuracy.genres.documents import listing_of, load_documents
from benchmarks.accuracy.genres.labels import read_items, read_labels
from coref_ext.document import Document
from coref_ext.formats.tools.standoff import words_under
from coref_ext.formats.writing import write_file
from coref_ext.markup.reading import read_text

FOLDER = Path(__file__).parent


def is_held_out(id: str) -> bool:
    """One document in six is not trained on, so that an edit's confidence can be fitted on it."""
    return crc32(id.encode()) % 6 == 0


def labelled_documents(folder: Path = FOLDER) -> Iterator[Document]:
    """Each pronoun is in a cluster with its names, or alone if it has none. Shared names join clusters."""
    texts, labels = load_documents(listing_of(folder)), read_labels(folder)
    items = [item for item in read_items(folder) if item.number in labels and labels[item.number].none != "unclear"]
    for id, own in map_reduce(items, lambda item: item.document).items():
        document = read_text(texts[id].text, texts[id].format)
        offsets, graph = document.as_text.offsets, networkx.Graph()
        for item in own:
            places = [(item.start, item.end), *labels[item.number].names]
            pronoun, *names = (words_under(offsets, *place) for place in places)
            if pronoun and (any(names) or not names):  # a name may stand outside the prose, as a speaker's label does
                networkx.add_star(graph, [pronoun, *filter(None, names)])
        yield replace(document, id=id, clusters=sorted(map(sorted, networkx.connected_components(graph))))


def main(output: Path) -> None:
    """Write the documents that are not held out to OUTPUT, a .jsonl file."""
    documents = (document for document in labelled_documents() if not is_held_out(document.id or ""))
    print(f"{output}: {write_file(documents, output)} documents")


if __name__ == "__main__":
    typer.run(main)
