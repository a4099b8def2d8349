"""All that decides the bytes that `allennlp predict` writes, so that `--resume` never mixes two runs."""

import argparse
from typing import Any

from coref_ext.cli.allennlp.options import predictor_arguments
from coref_ext.cli.allennlp.resumable_output import CODE
from coref_ext.common.storage import digest_of
from coref_ext.errors import InputError
from coref_ext.models.resolver import CorefResolver
from coref_ext.modules.encoding.precision import choose_precision
from coref_ext.resources.data import find_source
from coref_ext.resources.shipped import OUR_NAME
from coref_ext.training.archives.digests import archive_digest, code_digest

# Files count by their content, and the GPU by its kind. The rest change no result. Any other option counts as given.
_NOT_AS_GIVEN = {
    *("archive_file", "input_file", "weights_file", "cuda_device"),
    *("func", "output_file", "resume", "force", "silent", "file_friendly_logging"),
}


def settings_of(args: argparse.Namespace, input_name: str, model: CorefResolver) -> dict[str, Any] | None:
    """Each setting under the name that a user knows it by. None if the input cannot be read twice, as a pipe cannot."""
    try:
        files = find_source(input_name).files
    except InputError:  # the reader says what is wrong with it, or has its own idea of a path
        return None
    if input_name == "-" or not all(file.is_file() for file in files):
        return None
    options = {f"--{key.replace('_', '-')}": value for key, value in vars(args).items() if key not in _NOT_AS_GIVEN}
    corpus = [input_name] if OUR_NAME.fullmatch(input_name) else []  # splits may share their files
    return options | {
        "--predictor-args": predictor_arguments(args.predictor_args),
        "input": [*corpus, *(f"{file.name} {digest_of(file)}" for file in files)],  # a name may become an id
        "model": [archive_digest(name) or name for name in (args.archive_file, args.weights_file) if name],
        "device": model.device.type,
        "precision": choose_precision(model.precision, model.device, training=False),
        CODE: code_digest(),
    }
