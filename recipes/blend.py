"""Writes a weighted mean of a model before and after further training, which keeps some of what that forgot."""

import argparse
import tempfile
from pathlib import Path

from safetensors.torch import load_file, save

from coref_ext.common.storage import copy_files
from coref_ext.training.archives import WEIGHTS
from coref_ext.training.archives.exporting import LOCK


def blend(earlier: Path, later: Path, output: Path, share: float) -> None:
    """All three are folders in the small form. `later` has `share` of the mean, and gives the config."""
    old, new = load_file(earlier / WEIGHTS), load_file(later / WEIGHTS)
    old_shapes, new_shapes = ({(name, weight.shape) for name, weight in one.items()} for one in (old, new))
    if unlike := old_shapes ^ new_shapes:
        raise SystemExit(f"{earlier} and {later} are not one model: they differ in {min(unlike)[0]}")
    mean = {name: old[name].lerp(new[name], share) for name in new}
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
        folder = copy_files(later, Path(scratch, "mean"), leave_out=(WEIGHTS, LOCK))
        (folder / WEIGHTS).write_bytes(save(mean))
        folder.rename(output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("earlier", "later", "output"):
        parser.add_argument(name, type=Path, help="a folder in the small form")
    parser.add_argument("--share", type=float, default=0.5, help="the later model's share of the mean")
    blend(**vars(parser.parse_args()))
