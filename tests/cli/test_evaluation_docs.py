import re
import shlex
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/guides/evaluation.md"


def test_each_recipe_prints_what_the_page_shows(coref_ext, capsys):
    page = PAGE.read_text("utf-8")
    for name, content in re.findall(r"^`([\w.]+)`:\n\n```json\n(.*?)```", page, re.DOTALL | re.MULTILINE):
        Path(name).write_text(content, "utf-8")
    recipes = re.findall(r"```console\n\$ coref-ext (.*?)\n(.*?)```", page, re.DOTALL)
    assert len(recipes) == page.count("$ coref-ext") > 0
    for command, shown in recipes:
        status, out, err = coref_ext(*shlex.split(command))
        assert (status, err + out) == (0, shown)
    ((code, shown),) = re.findall(r"```python\n(.*?)  # ([^\n]*)\n```", page, re.DOTALL)
    exec(code, {})
    assert capsys.readouterr().out == f"{shown}\n"
