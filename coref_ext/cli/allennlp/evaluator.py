"""What `allennlp evaluate --predictions-output-file` writes for our models: the lines of `allennlp predict`."""

from dataclasses import replace
from os import PathLike
from typing import Any

from allennlp.data import DataLoader
from allennlp.evaluation import Evaluator, SimpleEvaluator
from allennlp.evaluation.serializers.serializers import Serializer, SimpleSerializer
from allennlp.models import Model

from coref_ext.formats.json.lines import format_line
from coref_ext.models.resolver import CorefResolver
from coref_ext.predictors.predictor import resolutions


@Evaluator.register("simple", exist_ok=True)
class CorefEvaluator(SimpleEvaluator):
    """AllenNLP's evaluator, whose line for each batch no scorer reads. Another model or serializer still gets that."""

    def __call__(
        self,
        model: Model,
        data_loader: DataLoader,
        batch_weight_key: str | None = None,
        metrics_output_file: str | PathLike[str] | None = None,
        predictions_output_file: str | PathLike[str] | None = None,
    ) -> dict[str, Any]:
        """Score the model on the loader's documents, and write the files that are named."""
        arguments: Any = (model, data_loader, batch_weight_key, metrics_output_file, predictions_output_file)
        if not isinstance(model, CorefResolver) or type(self.batch_serializer) is not SimpleSerializer:
            return super().__call__(*arguments)
        with model.register_forward_pre_hook(_ask_for_groupings, with_kwargs=True):
            return SimpleEvaluator(_LineForEachDocument(), self.cuda_device)(*arguments)


def _ask_for_groupings(_model: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    return args, kwargs | {"groupings": True}


class _LineForEachDocument(Serializer):
    def __call__(self, batch: dict[str, Any], output_dict: dict[str, Any], *_: Any, **__: Any) -> str:
        documents = [replace(passage.document, clusters=None) for passage in batch["passages"]]
        return "\n".join(format_line(result.on_words().to_json()) for result in resolutions(documents, output_dict))
