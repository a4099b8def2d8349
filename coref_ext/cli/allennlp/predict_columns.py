"""`allennlp predict --output-format`: results as CoNLL-U or CoNLL-2012, for the official scorers."""

from collections.abc import Iterable, Iterator
from itertools import count

from coref_ext.cli.allennlp.resumable_output import Batch
from coref_ext.document import Document
from coref_ext.errors import InputError
from coref_ext.formats import conll
from coref_ext.formats.checks import shown
from coref_ext.formats.conllu import writer as conllu
from coref_ext.formats.conllu.writer import count_corefud_losses
from coref_ext.formats.data_loss import Losses
from coref_ext.resolution import Resolution

COLUMN_FORMATS = ("conllu", "conll")


def column_batches(batches: Iterable[list[Resolution]], format: str, done: int) -> Iterator[Batch]:
    """What follows `done` documents. Each is written from its number alone, so that a resumed run writes the same."""
    losses, numbers = Losses(), count(done + 1)

    def text(document: Document) -> str:
        number = next(numbers)
        id = f"document_{number}" if document.id is None else document.id
        writer = conll.Writer(losses) if format == "conll" else conllu.Writer(losses, id_prefix=f"d{number}")
        try:
            return "".join(f"{line}\n" for line in writer.lines(document, id))
        except InputError as error:
            raise InputError(error.cause, f"document {shown(id)}") from None

    for results in batches:
        documents: Iterable[Document] = (result.to_document() for result in results)
        if format == "conll":
            documents = count_corefud_losses(documents, losses, keeps_nodes=False)
        yield Batch("".join(map(text, documents)).encode(), len(results), 0)
    losses.warn("the output")
