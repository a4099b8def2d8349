"""The registered reader, for every format."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from allennlp.data import DatasetReader, Instance, TokenIndexer

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.formats.conllu.nodes import on_nodes
from coref_ext.markup.headings import with_headings
from coref_ext.resources import read_data
from coref_ext.text.tokenize import with_sentences


@DatasetReader.register("coref_ext")
class CorefReader(DatasetReader):
    """One instance for each whole document of a file, a folder, a glob or a `coref://` corpus."""

    def __init__(
        self,
        token_indexers: dict[str, TokenIndexer] | None = None,
        keep_singletons: bool = True,
        empty_nodes: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.token_indexers = token_indexers or {}
        self.keep_singletons = keep_singletons
        self.empty_nodes = empty_nodes

    def _read(self, file_path: Any) -> Iterator[Instance]:
        return map(self.text_to_instance, read_data(file_path))

    def text_to_instance(self, document: Document | list[list[str]]) -> Instance:
        """From a document, or from its sentences as lists of words."""
        if not isinstance(document, Document):
            document = Document(document)
        if self.empty_nodes:
            document = on_nodes(document)
        if document.clusters and not self.keep_singletons:
            document = replace(document, clusters=[cluster for cluster in document.clusters if len(cluster) > 1])
        document = with_headings(with_sentences(document))
        return Passage(document, self.token_indexers).to_instance()
