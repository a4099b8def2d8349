"""Patches to AllenNLP's callback for Weights & Biases, for today's wandb."""

import secrets
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from coref_ext.common.patching import around
from coref_ext.errors import CorefError


def patch_callback(module: Any) -> None:
    """wandb has dropped `util.generate_id`, with which AllenNLP names a run, and anonymous accounts."""

    @around(module.WandBCallback, "__init__")
    def initialize(original: Callable[..., None], self: Any, *args: Any, **kwargs: Any) -> None:
        if find_spec("wandb") is None:
            raise CorefError("the wandb callback needs wandb: pip install wandb")
        original(self, *args, **kwargs)
        del self._wandb_kwargs["anonymous"]
        # Not from `random`, whose seed would give every run one id. A recovered run takes its checkpoint's instead.
        self._run_id = self._wandb_kwargs.pop("id", None) or secrets.token_hex(6)
