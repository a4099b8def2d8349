"""The shape of a contender, and the training step that ours and the peer's share."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from coref_ext.document import Document


class Job(NamedTuple):
    """`run` is timed, and may return figures of its own. `warm_up` is not."""

    documents: list[Document]
    run: Callable[[list[Document]], dict[str, Any] | None]

    def warm_up(self) -> None:
        first = self.documents[0]
        self.run([first.excerpt(0, min(100, len(first.words)))])


def training(model: Any, batches: Callable[[list[Document]], Iterable[dict[str, Any]]]) -> Callable[..., None]:
    import torch

    weights = [weight for weight in model.train().parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=1e-5)

    def run(documents: list[Document]) -> None:
        for batch in batches(documents):
            optimizer.zero_grad()
            model(**batch)["loss"].backward()
            torch.nn.utils.clip_grad_norm_(weights, 1.0)
            optimizer.step()

    return run
