"""Words are cut into the pieces that the encoder saw in running text."""

import pytest
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from transformers import PreTrainedTokenizerFast

from coref_ext.modules.encoding.windows import WindowCutter
from coref_ext.text.tokenize import tokenize


@pytest.mark.parametrize("text", ["Mara won.", "Mara won, Tom's dog didn't!", "Tom won?"])
def test_sentencepiece_marks_no_word_start_before_attached_punctuation(text):
    pieces = ["<s>", "</s>", "<unk>", "▁", "▁Mara", "▁Tom", "▁won", "▁dog", "▁did", *".,!?'snt"]
    backend = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=2))
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    backend.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 1)])
    (window,) = WindowCutter(PreTrainedTokenizerFast(tokenizer_object=backend), 64)(tokenize(text))
    assert window.pieces == backend.encode(text).ids
    assert pieces.index("<unk>") not in window.pieces
