import pytest
import torch
from allennlp.common.checks import ConfigurationError
from allennlp.data import Vocabulary
from allennlp.modules.token_embedders import Embedding

from coref_ext.dataset_readers.passage import Passage
from coref_ext.document import Document
from coref_ext.modules.word_encoder import WordCase, WordEncoder
from tests.support import DOCUMENTS, build_model, randomise


def passage(*sentences):
    return Passage(Document([sentence.split() for sentence in sentences]))


def test_words_share_a_vector_when_they_and_their_neighbours_share_a_case():
    vectors = randomise(WordCase(4))([passage("we met Anna Berg today", "so did NASA"), passage("I saw Tom Lee go")])
    kinds = ["^ll", "llC", "lCC", "CCl", "Cl$", "^ll", "llU", "lU$", "^Cl", "ClC", "lCC", "CCl", "Cl$"]
    assert (vectors[:, None] == vectors).all(dim=2).tolist() == [[one == other for other in kinds] for one in kinds]


def test_it_changes_nothing_until_it_is_trained():
    passages = list(map(Passage, DOCUMENTS))
    plain, cased = build_model().word_encoder, build_model(word_encoder__word_case=True).word_encoder
    with torch.no_grad():
        assert torch.equal(plain(passages)[0].head, cased(passages)[0].head)
        randomise(cased.word_case)
        assert not torch.equal(plain(passages)[0].head, cased(passages)[0].head)


def test_it_needs_a_transformer():
    with pytest.raises(ConfigurationError, match="word_case needs a transformer"):
        WordEncoder(Vocabulary(), {"tokens": Embedding(4, num_embeddings=3)}, word_case=True)
