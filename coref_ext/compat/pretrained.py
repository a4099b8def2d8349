"""Patches to AllenNLP's own `pretrained_transformer` parts, which allennlp-models' `coref` uses, for transformers 5."""

from collections.abc import Callable
from functools import partial
from typing import Any

from coref_ext.common.patching import around


def patch_loading(cached_transformers: Any) -> None:
    """Load transformers in float32, and give tokenizers back their `encode_plus`."""

    @around(cached_transformers, "get")
    def get(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        # transformers now keeps the checkpoint's own type, often bfloat16, where the rest of a model is float32.
        if "torch_dtype" not in kwargs:
            kwargs.setdefault("dtype", "float32")
        return original(*args, **kwargs)

    @around(cached_transformers, "get_tokenizer")
    def get_tokenizer(original: Callable[..., Any], model_name: str, **kwargs: Any) -> Any:
        # No longer a setting of the tokenizer. AllenNLP also gives it at each call.
        kwargs.pop("add_special_tokens", None)
        tokenizer = original(model_name, **kwargs)
        tokenizer.encode_plus = tokenizer.__call__
        return tokenizer


def patch_tokenizer(module: Any) -> None:
    """Add special tokens, and split words into word pieces, without the methods that transformers has dropped."""

    @around(module.PretrainedTransformerTokenizer, "__init__")
    def initialize(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        # The indexer calls this on each segment of a long text.
        self.tokenizer.build_inputs_with_special_tokens = partial(
            _enclose,
            [token.text_id for token in self.single_sequence_start_tokens],
            [token.text_id for token in self.single_sequence_end_tokens],
        )

    @around(module.PretrainedTransformerTokenizer, "_intra_word_tokenize")
    def split_words(_original: Callable[..., Any], self: Any, words: list[str]) -> tuple[list[Any], list[Any]]:
        tokens: list[Any] = []
        offsets: list[tuple[int, int] | None] = []
        for piece_ids in _pieces_of_words(self.tokenizer, words, self._tokenizer_kwargs):
            offsets.append((len(tokens), len(tokens) + len(piece_ids) - 1) if piece_ids else None)
            texts = self.tokenizer.convert_ids_to_tokens(piece_ids)
            tokens += [module.Token(text, text_id=piece_id) for text, piece_id in zip(texts, piece_ids, strict=True)]
        return tokens, offsets


def patch_embedder(module: Any) -> None:
    """Make gradient checkpointing take effect, and freeze the unused pooler."""

    @around(module.PretrainedTransformerEmbedder, "__init__")
    def initialize(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        original(self, *args, **kwargs)
        if kwargs.get("gradient_checkpointing"):  # AllenNLP sets a config key that nothing reads any more.
            enable_gradient_checkpointing(self.transformer_model)
        # The embedder never uses the pooler, and distributed training rejects a parameter that gets no gradient.
        if (pooler := getattr(self.transformer_model, "pooler", None)) is not None:
            pooler.requires_grad_(False)


def enable_gradient_checkpointing(encoder: Any) -> None:
    """Recompute activations to save memory. The method was renamed in transformers 5, and its old name goes in 6."""
    enable = getattr(encoder, "activation_checkpointing_enable", None) or encoder.gradient_checkpointing_enable
    enable({"use_reentrant": False})


def _enclose(start_ids: list[int], end_ids: list[int], piece_ids: list[int]) -> list[int]:
    return start_ids + piece_ids + end_ids


def _pieces_of_words(tokenizer: Any, words: list[str], settings: dict[str, Any]) -> list[list[int]]:
    """Each word's pieces as in running text: after a space, never a special token, and unknown rather than none."""
    if not words:
        return []
    space = " " if settings.get("add_prefix_space", True) else ""
    encoded = tokenizer(
        [space + word for word in words],
        add_special_tokens=False,
        split_special_tokens=settings.get("split_special_tokens", True),
    )
    unknown = [] if tokenizer.unk_token_id is None else [tokenizer.unk_token_id]
    return [piece_ids or unknown for piece_ids in encoded["input_ids"]]
