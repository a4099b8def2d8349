import pytest
import torch
from transformers import AutoConfig, AutoModel

SIZES = {"vocab_size": 200, "num_hidden_layers": 2, "num_attention_heads": 2, "max_position_embeddings": 70}


@pytest.fixture
def encoder():
    """Builds a tiny random encoder of a given architecture and width."""

    def build(architecture="roberta", width=32):
        torch.manual_seed(0)
        special = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2, "cls_token_id": 0, "sep_token_id": 2}
        inner = {"hidden_dim" if architecture == "distilbert" else "intermediate_size": 2 * width}
        config = AutoConfig.for_model(architecture, hidden_size=width, **SIZES, **special, **inner)
        return AutoModel.from_config(config).eval()

    return build
