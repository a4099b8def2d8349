"""One checkout's side of replay.py. It runs as a script, and works with released versions of coref_ext too."""

import cProfile
import json
import os
import pickle
import pstats
import sys
import tempfile
import time
import warnings
import zlib
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode, wrap_torch_function
from torch.utils._pytree import tree_leaves, tree_map_only

import coref_ext
from coref_ext.formats.lines import open_lines
from coref_ext.modules import antecedent_pruners, tensors
from coref_ext.predictors.batching import line_batches

LIVE = (torch.as_tensor, torch._C._set_grad_enabled)  # these do no work on a CPU, and are not replayed


class Call(NamedTuple):
    """One torch call of the recording."""

    checksum: int  # of what the host has given torch so far
    result: Any


class StaleRecordingError(Exception):
    """The code no longer makes the calls that were recorded."""


class Recorder(TorchFunctionMode):
    """Notes each torch call's result. Given the `earlier` calls, it replays those, and checks that they still fit."""

    def __init__(self, earlier: list[Call] | None = None) -> None:
        self.calls: list[Call] = []
        self._earlier, self._checksum = earlier, 0

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        for value in tree_leaves([function.__name__, args, kwargs]):
            if isinstance(value, np.ndarray | str | int | float):
                content = value.tobytes() if isinstance(value, np.ndarray) else repr(value).encode()
                self._checksum = zlib.crc32(content, self._checksum)
        if function in LIVE:
            return function(*args, **kwargs or {})
        if self._earlier is None:
            result = function(*args, **kwargs or {})
            kept = args[0].numpy(force=True) if function is Tensor.tolist else result
            kept = kept.copy() if isinstance(kept, np.ndarray) else tree_map_only(Tensor, _stand_in, kept)
            self.calls.append(Call(self._checksum, kept))
            return result
        if len(self.calls) == len(self._earlier) or (call := self._earlier[len(self.calls)]).checksum != self._checksum:
            raise StaleRecordingError
        self.calls.append(call)
        return _on_the_host(function, call.result)


class Player(TorchFunctionMode):
    """Answers each torch call with the next of `calls`, round and round."""

    def __init__(self, calls: list[Call]) -> None:
        self._results = cycle([call.result for call in calls])

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in LIVE:
            return function(*args, **kwargs or {})
        return _on_the_host(function, next(self._results))


def _stand_in(_tensor: Tensor) -> Tensor:
    """An empty tensor, as even a shape is asked for by a torch call. Each is new, for code that uses `is`."""
    return torch.empty(0)


def _on_the_host(function: Any, result: Any) -> Any:
    """Values that come back from the device are built anew each time."""
    if type(result) is not np.ndarray:
        return result
    return result.tolist() if function is Tensor.tolist else result.copy()


class GpuEngine:
    """The encoder as a single torch call, which takes a GPU's batches."""

    precision, batch_pieces, skips_padding = "float16", 16384, False

    def __init__(self, engine: Callable[[Tensor, Tensor], list[Tensor]]) -> None:
        self._engine = engine

    @wrap_torch_function(lambda self, pieces, mask: (pieces, mask))
    def __call__(self, pieces: Tensor, mask: Tensor) -> list[Tensor]:
        parts = map(self._engine, pieces.split(2), mask.split(2))  # a CPU is quickest on small batches
        return [torch.cat(layer) for layer in zip(*parts, strict=True)]


def load() -> Any:
    """A predictor that cuts its work as on a GPU."""
    torch.set_num_threads(1)
    tensors.CPU_CHUNK = tensors.GPU_CHUNK
    antecedent_pruners.SPANS_TOGETHER["cpu"] = antecedent_pruners.SPANS_TOGETHER["cuda"]
    resolver = coref_ext.load("coref://english-fast", cuda_device=-1)
    resolver.resolve("Mara said that she won.")
    transformer: Any = resolver.predictor._model.word_encoder.transformer
    transformer._engine = GpuEngine(transformer.engine)
    resolver.predictor.workers = 0
    os.register_at_fork(after_in_child=torch.overrides._pop_mode)  # a worker's own torch calls are real
    return resolver.predictor


def predict(predictor: Any, path: Path) -> Iterator[bytes]:
    """What `allennlp predict` writes for each batch."""

    def json_lines(batch: list[Any]) -> bytes:
        return "".join(map(predictor.dump_line, predictor.predict_lines(batch))).encode()

    with open_lines(path) as lines:
        yield from getattr(predictor, "map_batches", map)(json_lines, line_batches(lines))


def recording(predictor: Any, path: Path, tapes: Path) -> list[Call]:
    """The calls for the lines at `path`: from the folder `tapes` if any recording there fits the code, or else new."""
    for tape in sorted(tapes.glob("*.pickle"), key=os.path.getmtime, reverse=True):
        with suppress(StaleRecordingError):
            with Recorder(calls := pickle.loads(tape.read_bytes())) as checker:
                list(predict(predictor, path))
            if len(checker.calls) == len(calls):
                return calls
    print(f"Recording the network of {Path(coref_ext.__file__).parents[1]}", file=sys.stderr)
    with Recorder() as recorder:
        list(predict(predictor, path))
    (partial := tapes / f"{recorder.calls[-1].checksum:08x}.partial").write_bytes(pickle.dumps(recorder.calls))
    partial.replace(partial.with_suffix(".pickle"))
    return recorder.calls


def main() -> None:
    """The first line in has the text, and each later one asks for a round. Each gets a line of figures for a lap."""
    warnings.simplefilter("ignore")
    text, predictor = json.loads(input())["text"], load()
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "in.jsonl")).write_text(text)
        predictor.resolve = True  # so that this first lap warms everything up
        calls = recording(predictor, path, Path(sys.argv[1]))
        print("{}", flush=True)
        for request in map(json.loads, sys.stdin):
            predictor.resolve, predictor.workers, laps = request["rewrite"], request["workers"], request["laps"]
            path.write_text(text * laps)
            with Player(calls), cProfile.Profile() if "profile" in request else nullcontext() as profile:
                start, before = time.perf_counter(), os.times()
                checksums = list(map(zlib.crc32, predict(predictor, path)))
                seconds, used = time.perf_counter() - start, np.subtract(os.times(), before)
            if profile:
                profile.dump_stats(request["profile"])
                pstats.Stats(profile, stream=sys.stderr).sort_stats("cumulative").print_stats("coref_ext", 70)
            lap = checksums[: len(checksums) // laps]
            assert checksums == lap * laps, "the laps' outputs differ"
            figures = {"seconds": seconds / laps, "cpu": used[:4].sum() / laps, "main": used[:2].sum() / laps}
            print(json.dumps(figures | {"crc": f"{zlib.crc32(repr(lap).encode()):08x}"}), flush=True)


if __name__ == "__main__":
    main()
