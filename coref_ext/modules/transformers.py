"""Word features from a pretrained transformer: frozen with a layer mix, adapted by LoRA, or fine-tuned."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import torch
from allennlp.common import Registrable
from allennlp.common.checks import ConfigurationError
from torch import Tensor, nn

from coref_ext.common.memory import collection_paused
from coref_ext.compat.pretrained import enable_gradient_checkpointing
from coref_ext.dataset_readers.passage import Passage
from coref_ext.modules.encoding.precision import Precision, autocast, choose_precision, widen_attention_scores
from coref_ext.modules.encoding.pretrained import load_encoder
from coref_ext.modules.encoding.windows import LEAST_SHARE, Window, WindowCutter
from coref_ext.modules.tensors import full_precision, joined, on_device
from coref_ext.training.archives.base_encoder import is_base

if TYPE_CHECKING:  # it imports transformers, which takes seconds
    from coref_ext.modules.encoding.engines import Engine

TRAINING_BATCH_PIECES = 4096
FLOAT32_LEAST_SHARE = 0.95  # on a CPU, whose products are at full speed even on a small batch

_BUILDING = threading.Lock()


class Transformer(nn.Module, Registrable):
    """One vector for each word: the last layer or, with `layers`, a learned mix of those, each normalised.

    Windows of many passages share a batch, and prediction runs on the fastest engine.

    Args:
        model_name: a name on the Hugging Face hub, or a folder.
        window_pieces: the most word pieces that the encoder sees at once.
        layers: the hidden states to mix, where 0 is the embeddings and -1 the last.
        pooling: how a word's pieces become its vector.
        config_overrides: changes to the encoder's config, such as `num_hidden_layers`.
        random_weights: take only the encoder's shape and tokenizer.
        gradient_checkpointing: compute activations again in the backward pass, to save memory.
        serialization_dir: the run's folder, which AllenNLP supplies. The config and tokenizer are kept there.
        lowercase: whether a BERT tokenizer lowercases. By default its pieces decide.
        space_first_word: whether a window's first word has a space before it, as any other has. RoBERTa wants none.
    """

    def __init__(
        self,
        model_name: str,
        window_pieces: int = 256,
        layers: list[int] | None = None,
        pooling: Literal["mean", "first"] = "mean",
        config_overrides: dict[str, Any] | None = None,
        random_weights: bool = False,
        gradient_checkpointing: bool = False,
        serialization_dir: str | None = None,
        lowercase: bool | None = None,
        space_first_word: bool = True,
    ) -> None:
        super().__init__()
        self.encoder, tokenizer, is_left_out = load_encoder(
            model_name, config_overrides or {}, random_weights, serialization_dir, lowercase
        )
        widen_attention_scores(self.encoder)
        if is_left_out:
            self.register_load_state_dict_pre_hook(_keep_base)
        longest = min(tokenizer.model_max_length, self.encoder.config.max_position_embeddings)
        if window_pieces > longest:
            raise ConfigurationError(f"window_pieces is {window_pieces}, but {model_name} takes at most {longest}")
        if gradient_checkpointing:
            enable_gradient_checkpointing(self.encoder)
        self.tokenizer = tokenizer
        self.cut = WindowCutter(tokenizer, window_pieces, space_first_word)
        self.pooling = pooling
        states = self.encoder.config.num_hidden_layers + 1
        if not all(-states <= layer < states for layer in layers or []):
            raise ConfigurationError(f"layers is {layers}, but the encoder has only 0 (embeddings) to {states - 1}")
        self.layers = [layer % states for layer in layers or [-1]]
        self.mix = nn.Parameter(torch.zeros(len(self.layers))) if len(self.layers) > 1 else None
        self.scale = nn.Parameter(torch.ones(())) if layers else None
        self._engine: Engine | None = None
        self._engine_device = self.device
        self.in_training_run = False  # see `training_run`
        self.run_in("auto")
        self.register_load_state_dict_post_hook(_forget_engine)

    def __getstate__(self) -> dict[str, Any]:
        """An engine that has run holds hooks that cannot be pickled, and is soon built again."""
        return super().__getstate__() | {"_engine": None}

    def run_in(self, precision: Precision) -> None:
        """Compute in this precision from now on."""
        self.precision = precision
        _forget_engine(self)

    @contextmanager
    def training_run(self) -> Iterator[None]:
        """A context in which validation runs as training does: on the live encoder or its cache, not on an engine."""
        before, self.in_training_run = self.in_training_run, True
        try:
            yield
        finally:
            self.in_training_run = before

    @property
    def runs_as_in_training(self) -> bool:
        """Whether it is training, or validating within `training_run`."""
        return self.training or self.in_training_run

    def get_output_dim(self) -> int:
        """D, the size of a word's vector."""
        return self.encoder.config.hidden_size

    def base_weights(self) -> dict[str, Tensor]:
        """The pretrained weights, without LoRA's."""
        return {name: weight for name, weight in self.encoder.state_dict().items() if is_base(name)}

    @property
    def device(self) -> torch.device:
        """Where the encoder is."""
        return next(self.encoder.parameters()).device

    @property
    def engine(self) -> "Engine":
        """The encoder made fast for prediction. It is built when first needed, from the weights as they are then."""
        with _BUILDING:
            if self._engine is None or self._engine_device != self.device:
                self._engine, self._engine_device = self._build_engine(self.precision), self.device
            return self._engine

    @collection_paused()
    def _build_engine(self, precision: Precision) -> "Engine":
        from coref_ext.modules.encoding.engines import build_engine  # which imports transformers

        return build_engine(self._plain_encoder().eval(), self.layers, precision, tokenizer=self.tokenizer)

    def forward(self, passages: Sequence[Passage]) -> list[Tensor]:
        """(T, D) for each of `passages`."""
        if self.training:
            _forget_engine(self)
        return self._features(passages)

    def _features(self, passages: Sequence[Passage]) -> list[Tensor]:
        windows = [one.windows.get((0, len(one.document.words))) or self.cut(one.document) for one in passages]
        words = joined(self._encode([window for own in windows for window in own], self._word_features))
        return list(words.split([len(passage.document.words) for passage in passages]))

    def _word_features(self, layers: Tensor) -> Tensor:
        """(T, layers, D) -> (T, D)."""
        return layers[:, 0] if self.scale is None else self._mixed(normalised(layers))

    def _mixed(self, layers: Tensor) -> Tensor:
        """(T, layers, D) -> (T, D)."""
        assert self.scale is not None
        weights = self.scale.expand(1) if self.mix is None else self.scale * self.mix.softmax(dim=0)
        with full_precision(layers):
            return torch.bmm(weights.expand(len(layers), 1, -1), layers)[:, 0]

    def _plain_encoder(self) -> Any:
        """A Hugging Face model that computes what `encoder` does."""
        return self.encoder

    def batches(self, windows: Sequence[Window], engine: "Engine | None") -> Iterator[tuple[list[int], np.ndarray]]:
        """`WindowCutter.batches`, in the sizes that suit this engine or, for None, the live encoder."""
        budget = TRAINING_BATCH_PIECES if engine is None else engine.batch_pieces
        if self.device.type != "cpu":
            return self.cut.batches_in_few_shapes(windows, budget)
        if engine is None:
            return self.cut.batches(windows, budget, False)
        if engine.skips_padding:
            return self.cut.batches(windows, budget, False, least_share=0)
        least_share = FLOAT32_LEAST_SHARE if engine.precision == "float32" else LEAST_SHARE
        return self.cut.batches(windows, budget, engine.precision == "int8", least_share)

    def _encode(
        self, windows: Sequence[Window], finish: Callable[[Tensor], Tensor], engine: "Engine | None" = None
    ) -> list[Tensor]:
        """For each window, what `finish` makes of its (words, layers, D) states. It is given a batch's at once."""
        if engine is None and not (self.runs_as_in_training or torch.is_grad_enabled()):
            engine = self.engine
        run = engine or self._run_live
        encoded: dict[int, Tensor] = {}
        for indices, table in self.batches(windows, engine):
            batch = [windows[index] for index in indices]
            layers = run(*on_device(table, self.device))
            words = finish(self._pool(batch, torch.stack(layers, dim=2)))
            encoded.update(zip(indices, words.split([len(window.sizes) for window in batch]), strict=True))
        return [encoded[index] for index in range(len(windows))]

    def _run_live(self, pieces: Tensor, mask: Tensor) -> list[Tensor]:
        with autocast(choose_precision(self.precision, self.device, training=True), self.device):
            states = self.encoder(input_ids=pieces, attention_mask=mask, output_hidden_states=True).hidden_states
        return [states[layer].float() for layer in self.layers]

    def _pool(self, batch: list[Window], states: Tensor) -> Tensor:
        """(B, L, layers, D) pieces -> (words, layers, D), window after window."""
        counts = [len(window.sizes) for window in batch]
        sizes = np.fromiter(chain.from_iterable(window.sizes for window in batch), np.int64)
        row_starts = np.arange(len(batch)) * states.size(1) + len(self.cut.prefix)
        before = np.cumsum(sizes) - sizes  # the pieces before each word, were the windows end to end
        first = before + np.repeat(row_starts - before[np.cumsum(counts) - counts], counts)
        if self.pooling == "first":
            sizes = np.ones_like(sizes)
        offsets = np.cumsum(sizes) - sizes
        positions = np.arange(sizes.sum()) + np.repeat(first - offsets, sizes)
        words = nn.functional.embedding_bag(
            on_device(positions, self.device),
            states.flatten(2).flatten(0, 1),
            on_device(offsets, self.device),
            mode="mean",
        )
        return words.unflatten(1, states.shape[2:])


def normalised(layers: Tensor) -> Tensor:
    """(T, layers, D), with each vector at mean 0 and variance 1, so that no layer drowns the others."""
    return nn.functional.layer_norm(layers, layers.shape[2:])


def _keep_base(transformer: Transformer, state: dict[str, Tensor], prefix: str, *_: object) -> None:
    state.update({f"{prefix}encoder.{name}": weight for name, weight in transformer.base_weights().items()})


def _forget_engine(transformer: Transformer, *_: object) -> None:
    transformer._engine = None


@Transformer.register("fine_tuned")
class FineTunedTransformer(Transformer):
    """Every weight is trained. The arguments are those of `Transformer`."""


@Transformer.register("lora")
class LoraTransformer(Transformer):
    """Only a low-rank change to each linear layer is trained (Hu et al., 2022): W + (alpha / rank) B A.

    Args:
        rank: the inner size of B A.
        alpha: scales the change.
        top_layers: how many layers, from the top, are adapted. By default all are.
        kwargs: those of `Transformer`.
    """

    def __init__(self, rank: int = 16, alpha: int = 32, top_layers: int | None = None, **kwargs: Any) -> None:
        from peft import LoraConfig, LoraModel  # slow to import, and only this class needs it

        super().__init__(**kwargs)
        depth = self.encoder.config.num_hidden_layers
        if top_layers is not None and not 1 <= top_layers <= depth:
            raise ConfigurationError(f"top_layers is {top_layers}, but must be from 1 to the encoder's {depth}")
        lower = "|".join(map(str, range(depth - (top_layers or depth))))  # gradients stop above these
        excluded = rf"[a-z_.]+\.({lower})\..*" if lower else None
        config = LoraConfig(r=rank, lora_alpha=alpha, target_modules="all-linear", exclude_modules=excluded)
        self.alpha = alpha
        self.encoder = LoraModel(self.encoder, config, "default")

    def _plain_encoder(self) -> Any:
        from coref_ext.modules.encoding.copies import merged_copy  # which imports transformers

        return merged_copy(self.encoder.model)
