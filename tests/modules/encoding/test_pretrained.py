"""Encoders as other people publish them."""

import shutil

import pytest
import torch
from allennlp.common.checks import ConfigurationError
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModel, BertConfig, BertModel

from coref_ext.modules.encoding.pretrained import load_encoder
from tests.support import FIXTURES

SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 64, "vocab_size": 20}


@pytest.mark.parametrize(
    ("pieces", "lowercase", "expected"),
    [
        (["Mara", "mara"], None, "Mara"),
        (["Mara", "mara"], True, "mara"),
        (["mara"], None, "mara"),
        (["mara"], False, "[UNK]"),
    ],
)
def test_a_repository_like_spanberts_keeps_the_case_of_its_pieces(tmp_path, pieces, lowercase, expected):
    config = BertConfig(num_hidden_layers=1, **SIZES)
    config.save_pretrained(tmp_path)
    torch.save(BertModel(config).state_dict(), tmp_path / "pytorch_model.bin")
    (tmp_path / "vocab.txt").write_text("\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *pieces]))
    assert load_encoder(str(tmp_path), {}, False, None, lowercase)[1].tokenize("Mara") == [expected]


@pytest.mark.parametrize("fault", ["renamed", "reshaped"])
def test_a_checkpoint_that_would_leave_weights_random_is_refused(tmp_path, fault):
    folder = shutil.copytree(FIXTURES / "encoder", tmp_path / "base")
    AutoModel.from_config(AutoConfig.from_pretrained(folder), add_pooling_layer=False).save_pretrained(folder)
    load_encoder(str(folder), {"num_hidden_layers": 1}, False, None)  # no pooler, and a layer to spare
    weights, key = load_file(folder / "model.safetensors"), "encoder.layer.1.output.dense.bias"
    weights |= {f"my.{key}": weights.pop(key)} if fault == "renamed" else {key: torch.zeros(3)}
    save_file({name: weight.clone() for name, weight in weights.items()}, folder / "other.safetensors")
    (folder / "other.safetensors").replace(folder / "model.safetensors")
    with pytest.raises(ConfigurationError, match=f"1 of the encoder's weights, such as {key}"):
        load_encoder(str(folder), {}, False, None)


@pytest.mark.parametrize(
    ("architecture", "more"), [("modernbert", {}), ("longformer", {"attention_window": [4, 4, 8]})]
)
def test_fewer_layers_shorten_a_configs_lists_too(tmp_path, architecture, more):
    folder = shutil.copytree(FIXTURES / "encoder", tmp_path / "base")
    special = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 1)
    AutoConfig.for_model(architecture, num_hidden_layers=3, **SIZES, **special, **more).save_pretrained(folder)
    model = load_encoder(str(folder), {"num_hidden_layers": 2}, True, str(tmp_path / "run"))[0]
    assert len(model(input_ids=torch.tensor([[3, 4, 5, 6]]), output_hidden_states=True).hidden_states) == 3
    assert AutoConfig.from_pretrained(tmp_path / "run/encoder").num_hidden_layers == 2
