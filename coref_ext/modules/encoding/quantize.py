"""Turn an encoder's linear layers into int8, and measure what that does to its output."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from coref_ext.modules.encoding.calibration_cache import remembered
from coref_ext.modules.encoding.copies import linear_layers, sharing_copy
from coref_ext.modules.encoding.int8_linear import Calibration, Int8Linear, calibrate
from coref_ext.modules.encoding.precision import has_int8_kernels

# These only call their linear layers. Others read the layers' weights too, or have layers of other kinds.
ARCHITECTURES = ("bert", "camembert", "distilbert", "electra", "modernbert", "roberta", "xlm-roberta")

CALIBRATION_TEXT = (
    "When Ines Okafor took over the harbour museum in March 1998 , its roof leaked and nobody had counted the "
    "collection for decades . She hired two students , who found 4,300 objects , among them a map that the city "
    'had given up for lost . " I could n\'t believe it , " one of them told the local paper . " We thought '
    "you 'd want to see this yourself . \" The council , however , refused to pay for its repair ; they argued "
    "that schools should come first . Was that fair ? Well , um , my brother thinks so , but he never goes there "
    "anyway . Recent studies ( see Table 2 ) suggest that damp air weakens paper faster than light does , "
    "although these effects depend on temperature . To store a print safely , lay it flat , cover it with tissue "
    "and keep the box away from outside walls . That night the old keeper locked his door and walked slowly home ."
)
CHECK_TEXT = (
    "The court heard on Tuesday that Mr. Lindqvist had sold the farm without telling his sisters . They say the "
    'land was theirs too , and that a bank in Oslo knew it . " Yeah , I signed , " he said , " but what else '
    'could I do ? " Prices in the region have fallen by 12 % since the mine closed , which has left many '
    "families in debt . Judge Amara Sy will give her ruling next week ."
)


def obstacle_to_int8(model: PreTrainedModel) -> str | None:
    """Why this model cannot run in int8, if it cannot."""
    if model.device.type != "cpu":
        return f"it runs on CPUs only, and the model is on {model.device}"
    if not has_int8_kernels():
        return "it needs an x86 CPU with AVX2, and a torch built with oneDNN"
    if model.config.model_type not in ARCHITECTURES:
        return f"it knows {', '.join(ARCHITECTURES)}, and this encoder is {model.config.model_type}"
    return None


def quantize(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase | None) -> PreTrainedModel:
    """A copy with int8 linear layers."""
    pieces = _pieces(CALIBRATION_TEXT, model, tokenizer)
    found = remembered(model, ("calibration", pieces.tolist()), lambda: _calibrations(model, pieces))
    replacements: dict[nn.Module, nn.Module] = {
        linear: Int8Linear(linear, Calibration(*(found[f"{number}.{field}"] for field in Calibration._fields)))
        for number, linear in enumerate(linear_layers(model))
        if f"{number}.mean" in found
    }
    return sharing_copy(model, replacements)


@torch.no_grad()
def _calibrations(model: PreTrainedModel, pieces: Tensor) -> dict[str, Tensor]:
    """From one forward pass: the fields of each linear layer's `Calibration`, under "NUMBER.FIELD"."""
    observed, found = sharing_copy(model), {}

    def observe(number: int, linear: nn.Linear, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].dim() == 3:  # a pooler sees one vector a sequence: too few to learn from, or to matter
            for field, value in calibrate(linear, inputs[0].flatten(0, 1))._asdict().items():
                found[f"{number}.{field}"] = value

    for number, linear in enumerate(linear_layers(observed)):
        linear.register_forward_pre_hook(partial(observe, number))
    observed(input_ids=pieces)
    return found


def quantize_and_check(
    model: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase | None
) -> tuple[PreTrainedModel, float]:
    """What `quantize` gives, and its `agreement`."""
    quantized = quantize(model, tokenizer)
    texts = [_pieces(text, model, tokenizer).tolist() for text in (CALIBRATION_TEXT, CHECK_TEXT)]
    found = remembered(
        model,
        ("agreement", list(layers), texts),
        lambda: {"cosine": torch.tensor(agreement(model, quantized, layers, tokenizer), device="cpu")},
    )
    return quantized, float(found["cosine"])


@torch.no_grad()
def agreement(
    model: PreTrainedModel, quantized: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase | None
) -> float:
    """The mean cosine between the two models' vectors on unseen text, in the worst of `layers`.

    Vectors are centred first: what all pieces share would make any two look alike.
    """
    pieces = _pieces(CHECK_TEXT, model, tokenizer)
    # Each is (layers, pieces, width).
    exact, rough = (
        torch.cat(each(input_ids=pieces, output_hidden_states=True, return_dict=True).hidden_states)[list(layers)]
        for each in (sharing_copy(model), quantized)
    )
    centre = exact.mean(1, keepdim=True)
    return float(torch.cosine_similarity(exact - centre, rough - centre, dim=2).mean(1).min())


def _pieces(text: str, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase | None) -> Tensor:
    """(1, length). Without a tokenizer, the text's words stand for arbitrary ids among the common ones."""
    config = model.config
    longest = config.max_position_embeddings - 2  # RoBERTa's positions start at 2
    if tokenizer is not None:
        ids = tokenizer(text, verbose=False, split_special_tokens=True)["input_ids"]  # it sticks, and windows need it
    else:
        common = min(config.vocab_size, 5000)
        ids = [int.from_bytes(word.encode(), "little") % common for word in text.split()]
        first, last = getattr(config, "bos_token_id", None), getattr(config, "eos_token_id", None)
        ids = ids if first is None or last is None else [first, *ids, last]
    return torch.tensor([ids[:longest]], device=model.device)
