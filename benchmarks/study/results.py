"""The study's runs, and the one JSON file that each leaves in `results/`."""

import ast
import hashlib
import json
from pathlib import Path
from typing import Any

import _jsonnet

from coref_ext.common.storage import atomic_path

ROOT = Path(__file__).parents[2]
ROWS = ROOT / "benchmarks/study/rows.jsonnet"
RESULTS = ROOT / "benchmarks/study/results"
# What a run's scores depend on, beside its config.
CODE = (
    "coref_ext/dataset_readers",
    "coref_ext/decoding",
    "coref_ext/evaluation",
    "coref_ext/models",
    "coref_ext/modules",
    "coref_ext/objectives",
    "coref_ext/formats",
    "coref_ext/text",
    "coref_ext/document.py",
    "coref_ext/common/segments.py",
    "benchmarks/study/measure.py",
)

Config = dict[str, Any]
Result = dict[str, Any]


def read_configs(rows: Path = ROWS) -> dict[str, Config]:
    """Each run's config, by a name such as "necr.1": the row, then the seed."""
    return json.loads(_jsonnet.evaluate_file(str(rows)))


def digest(config: Config) -> str:
    """The SHA-256 of a config, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(config, sort_keys=True).encode()).hexdigest()


def code_digest(root: Path = ROOT) -> str:
    """Of the syntax in `CODE`, so that comments, docstrings and layout do not count."""
    found = hashlib.sha256()
    for path in sorted(
        file for name in CODE for file in root.glob(name if name.endswith(".py") else f"{name}/**/*.py")
    ):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""
        found.update(ast.unparse(tree).encode())
    return found.hexdigest()


def read_result(folder: Path, run: str, config: Config, code: str | None = None) -> Result | None:
    """None where there is none, or where it came from another config or, if `code` is given, from other code."""
    path = folder / f"{run}.json"
    result = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    is_current = result.get("config_sha256") == digest(config) and code in (None, result.get("code_sha256"))
    return result if is_current else None


def write_result(folder: Path, run: str, config: Config, code: str, result: Result) -> None:
    """Store a result with the digests of its config and code, one key to a line."""
    entries = ({"config_sha256": digest(config), "code_sha256": code} | result).items()
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in entries)
    with atomic_path(folder / f"{run}.json") as partial:
        partial.write_text(f"{{\n{lines}\n}}\n", encoding="utf-8")
