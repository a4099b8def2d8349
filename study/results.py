"""The study's runs, and the one JSON file that each leaves in `results/`."""

import hashlib
import json
from pathlib import Path
from typing import Any

import _jsonnet

from coref_ext.storage import atomic_path

ROOT = Path(__file__).parent.parent
ROWS = ROOT / "experiments/study/rows.jsonnet"
RESULTS = ROOT / "study/results"

Config = dict[str, Any]
Result = dict[str, Any]


def read_configs(rows: Path = ROWS) -> dict[str, Config]:
    return json.loads(_jsonnet.evaluate_file(str(rows)))


def digest(config: Config) -> str:
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()


def read_result(folder: Path, run: str, config: Config) -> Result | None:
    """None where there is none, or where it came from another config."""
    path = folder / f"{run}.json"
    result = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    return result if result.get("config_sha256") == digest(config) else None


def write_result(folder: Path, run: str, config: Config, result: Result) -> None:
    entries = ({"config_sha256": digest(config)} | result).items()
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in entries)
    with atomic_path(folder / f"{run}.json") as partial:
        partial.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
