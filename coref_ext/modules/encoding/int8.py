"""An encoder whose linear layers multiply 8-bit integers, with oneDNN's kernel for x86 CPUs, and its calibration."""

import hashlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load, save
from torch import Tensor, nn
from torch.nn.functional import pad
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from coref_ext.common.storage import atomic_path, cache_folder
from coref_ext.modules.encoding.copies import linear_layers, sharing_copy
from coref_ext.modules.encoding.precision import has_int8_kernels

TINY = 1e-12  # keeps a row or channel of zeros from dividing by zero
# Adding this to a small float32 rounds it, and leaves the whole number in its lowest byte: faster than a cast.
ROUNDER = 1.5 * 2**23


class Calibration(NamedTuple):
    """What `Int8Linear` needs to know of a layer's usual inputs."""

    mean: Tensor  # (inputs,) m
    smoothing: Tensor  # (inputs,) s
    zero: Tensor  # () which of 0..255 stands for zero


@torch.no_grad()
def calibrate(linear: nn.Linear, sample: Tensor) -> Calibration:
    """Measures a `sample` of the layer's inputs: (pieces, inputs)."""
    mean, spread = sample.mean(0), sample.std(0)
    spread += spread.mean() + TINY  # a channel that is quiet in a short sample may not stay so
    smoothing = (spread / (linear.weight.square().mean(0).sqrt() + TINY)).sqrt()

    # What follows a GELU reaches much further up than down, so zero is not always the middle of 0..255.
    smoothed = (sample - mean) / smoothing
    below, above = -smoothed.amin(1).median(), smoothed.amax(1).median()
    return Calibration(mean, smoothing, (255 * below / (below + above + TINY)).nan_to_num().clamp(16, 239).long())


class Int8Linear(nn.Module):
    """Approximates `linear`, best on inputs like the sample that gave `calibration`. No input is clipped.

    Encoders have a few channels that are far larger than the rest, and would use up the 8 bits. So with the
    sample's mean m, and a factor s for each channel as in SmoothQuant (Xiao et al., 2023),

        W x + b = (W s) ((x - m) / s) + (W m + b)

    and only the first two factors are rounded: each output's weights, and each piece's inputs, with their own step.
    """

    @torch.no_grad()
    def __init__(self, linear: nn.Linear, calibration: Calibration) -> None:
        super().__init__()
        mean, smoothing, zero = calibration
        self._input_scale = 1 / smoothing
        self._input_shift = -mean / smoothing
        self._bias = linear(mean)
        self._zero = int(zero)
        self._rounding_shift = torch.full_like(mean, ROUNDER + self._zero)

        self._product = _Product(*round_weights(linear.weight * smoothing), self._zero)

    def forward(self, inputs: Tensor) -> Tensor:
        """(..., inputs) -> (..., outputs)."""
        # Each tensor has one row for each piece.
        smoothed = torch.addcmul(self._input_shift, inputs.flatten(0, -2), self._input_scale)
        # Two reductions are faster than `aminmax`.
        steps = torch.maximum(smoothed.amax(1, True) / (255 - self._zero), smoothed.amin(1, True) / -self._zero)
        torch.addcmul(self._rounding_shift, smoothed, 1 / steps.clamp_(min=TINY), out=smoothed)
        products = self._product(smoothed.view(torch.int32).to(torch.uint8))
        return torch.addcmul(self._bias, products, steps, out=products).unflatten(0, inputs.shape[:-1])


class _Product:
    """(rounded - `zero`) @ (`weight` · `steps`).T, by oneDNN.

    With only AVX2, its matrix product lays out the weights anew at each call. Its 1 × 1 convolution does not, and
    gives the same bits.
    """

    _POINTWISE = ([1, 1], [0, 0], [1, 1], 1)  # stride, padding, dilation and groups
    _PLAIN: tuple[Any, ...] = (1.0, 0, torch.float32, "none", [], "")  # float output, and no activation

    def __init__(self, weight: Tensor, steps: Tensor, zero: int) -> None:
        self._steps, self._zero, self._weight_zeros = steps, zero, torch.zeros_like(steps, dtype=torch.long)
        self._convolves = _has_only_avx2()
        if self._convolves:
            kernel = weight[:, :, None, None]
            self._packed = torch.ops.onednn.qconv_prepack(kernel, steps, 1.0, zero, *self._POINTWISE, None)
        else:
            self._packed = torch.ops.onednn.qlinear_prepack(weight, None)

    def __call__(self, rounded: Tensor) -> Tensor:
        """(pieces, inputs) in uint8 -> (pieces, outputs) in float32."""
        operands = (1.0, self._zero, self._packed, self._steps, self._weight_zeros, None)  # with no bias
        if not self._convolves:
            return torch.ops.onednn.qlinear_pointwise(rounded, *operands, *self._PLAIN)
        image = rounded[None, :, None].permute(0, 3, 1, 2)  # one pixel wide, with its channels last in memory
        return torch.ops.onednn.qconv_pointwise(image, *operands, *self._POINTWISE, *self._PLAIN)[0, :, :, 0].T

    def __reduce__(self) -> tuple[type, tuple[Tensor, Tensor, int]]:
        """oneDNN's packed tensors can be neither copied nor pickled, and their layout depends on the CPU."""
        dense = self._packed.to_dense()
        return _Product, ((dense.flatten(1) if self._convolves else dense.T).contiguous(), self._steps, self._zero)


def _has_only_avx2() -> bool:
    features = torch.cpu.get_capabilities()
    return not (features.get("avx512_f") or features.get("avx_vnni"))


def round_weights(weight: Tensor) -> tuple[Tensor, Tensor]:
    """int8 weights (outputs, inputs), and the step of each output.

    Without VNNI, x86 adds the products of neighbouring inputs in 16 bits, which saturates once two neighbouring
    weights sum beyond 128 (255 * 128 < 2^15). Bounding those sums costs less than the usual remedy of 7-bit weights.
    """
    even = pad(weight, (0, 1)) if weight.size(1) % 2 else weight
    neighbour_sums = even[:, 0::2] + even[:, 1::2]
    largest = torch.maximum(weight.amax(1), -weight.amin(1))  # `abs` would make a copy
    steps = torch.maximum(largest, neighbour_sums.abs_().amax(1)).clamp(min=TINY) / 127
    return (weight / steps[:, None]).round_().to(torch.int8), steps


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


def quantize(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> PreTrainedModel:
    """A copy with int8 linear layers."""
    pieces = _pieces(CALIBRATION_TEXT, model, tokenizer)
    found = _remembered(model, ("calibration", pieces.tolist()), lambda: _calibrations(model, pieces))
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
    model: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase
) -> tuple[PreTrainedModel, float]:
    """What `quantize` gives, and the mean cosine between its vectors and the original's."""
    quantized = quantize(model, tokenizer)
    texts = [_pieces(text, model, tokenizer).tolist() for text in (CALIBRATION_TEXT, CHECK_TEXT)]
    found = _remembered(
        model,
        ("agreement", list(layers), texts),
        lambda: {"cosine": torch.tensor(_agreement(model, quantized, layers, tokenizer), device="cpu")},
    )
    return quantized, float(found["cosine"])


@torch.no_grad()
def _agreement(
    model: PreTrainedModel, quantized: PreTrainedModel, layers: Sequence[int], tokenizer: PreTrainedTokenizerBase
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


def _pieces(text: str, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> Tensor:
    """The text's word pieces: (1, length)."""
    longest = model.config.max_position_embeddings - 2  # RoBERTa's positions start at 2
    ids = tokenizer(text, verbose=False, split_special_tokens=True)["input_ids"]  # it sticks, and windows need it
    return torch.tensor([ids[:longest]], device=model.device)


VERSION = 1  # to be raised when a change to this module would give other figures than those in the cache


def _remembered(model: PreTrainedModel, inputs: object, measure: Callable[[], dict[str, Tensor]]) -> dict[str, Tensor]:
    """`measure()`, kept on disk so that only the first start pays. It may depend on `model` and `inputs` alone."""
    try:
        path = cache_folder("int8") / f"{_key(model, inputs)}.safetensors"
    except (OSError, RuntimeError):  # a read-only container, or a user with no home
        return measure()
    with suppress(OSError, SafetensorError):  # a clone is aligned as a fresh tensor is, which can change the last bit
        return {name: tensor.clone() for name, tensor in load(path.read_bytes()).items()}
    found = measure()
    with suppress(OSError), atomic_path(path) as partial:
        partial.write_bytes(save(found))
    return found


def _key(model: PreTrainedModel, inputs: object) -> str:
    """Each row of weights counts as the sum of its bit patterns, which is several times as fast as hashing it."""
    config = sorted((key, value) for key, value in model.config.to_dict().items() if not key.startswith("_"))
    kernels = torch.__version__, torch.backends.cpu.get_cpu_capability()
    digest = hashlib.sha256(repr((VERSION, kernels, config, inputs)).encode())
    for weight in model.parameters():
        digest.update(weight.numpy(force=True).view(np.uint32).sum(axis=-1, dtype=np.uint32).tobytes())
    return digest.hexdigest()
