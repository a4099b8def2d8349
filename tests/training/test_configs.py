from typing import Literal

import pytest
from allennlp.common import FromParams, Params, from_params
from allennlp.common.checks import ConfigurationError
from allennlp.common.params import with_overrides

from coref_ext.errors import CorefError
from tests.support import FIXTURES


class Inner(FromParams):
    def __init__(self, size: int = 1):
        self.size = size


class Outer(FromParams):
    def __init__(self, inner: Inner | None = None, mode: Literal["a", "b"] = "a"):
        self.inner, self.mode = inner, mode


class Open(FromParams):
    def __init__(self, **kwargs):
        self.kwargs = kwargs


def test_an_optional_argument_is_built(unpatch):
    assert Outer.from_params(Params({"inner": {"size": 2}})).inner.size == 2
    unpatch(from_params, "remove_optional")
    assert Outer.from_params(Params({"inner": {"size": 2}})).inner == {"size": 2}


def test_choices_and_types_are_checked(unpatch):
    with pytest.raises(ConfigurationError, match="one of 'a', 'b'"):
        Outer.from_params(Params({"mode": "c"}))
    with pytest.raises(ConfigurationError, match="It is 'two'"):
        Inner.from_params(Params({"size": "two"}))
    unpatch(from_params, "construct_arg")
    assert Outer.from_params(Params({"mode": "c"})).mode == "c"


def test_a_misspelt_key_gets_advice_but_other_peoples_kwargs_pass(unpatch):
    with pytest.raises(ConfigurationError, match="did you mean 'size'"):
        Inner.from_params(Params({"sise": 2}))
    assert Open.from_params(Params({"any": 2})).kwargs == {"any": 2}
    unpatch(from_params, "create_kwargs")
    with pytest.raises(ConfigurationError, match="Extra parameters"):
        Inner.from_params(Params({"sise": 2}))


@pytest.mark.parametrize(("size", "kind"), [("two", ValueError), ([2], TypeError)])
def test_a_constructors_own_error_names_the_innermost_class_and_keeps_its_type(size, kind):
    class Choosy(FromParams):
        def __init__(self, size):
            self.size = int(size)

    class Holder(FromParams):
        def __init__(self, part: Choosy):
            self.part = part

    with pytest.raises(kind, match=r"^cannot build Choosy from the config: .*int\(\)"):
        Holder.from_params(Params({"part": {"size": size}}))


def overridden(path, overrides):
    return Params.from_file(path, overrides).as_dict(quiet=True)


def test_one_override_sets_every_seed_as_the_experiments_own_field_does(tmp_path):
    (tmp_path / "five.jsonnet").write_text(f"(import '{FIXTURES}/gnncr.jsonnet') {{ seed:: 5 }}")
    five = overridden(tmp_path / "five.jsonnet", "")
    assert overridden(FIXTURES / "gnncr.jsonnet", '{"seed": 5}') == five != overridden(FIXTURES / "gnncr.jsonnet", "")


@pytest.mark.parametrize(
    ("config", "overrides", "expected"),
    [
        ({"data_loader": {"batch_size": 2}}, {"numpy_seed": 1}, {"numpy_seed": 1, "data_loader": {"batch_size": 2}}),
        ({}, {"data_loader": {"type": "coref_ext"}}, {"data_loader": {"type": "coref_ext", "seed": 5}}),
        ({}, {"data_loader": {"type": "coref_ext", "seed": 1}}, {"data_loader": {"type": "coref_ext", "seed": 1}}),
        (
            {"data_loader": {"type": "coref_ext"}},
            {"data_loader.seed": 1},
            {"data_loader": {"type": "coref_ext", "seed": 1}},
        ),
    ],
)
def test_a_seed_that_is_named_wins_and_other_loaders_get_none(config, overrides, expected):
    seeds = {"random_seed": 5, "numpy_seed": 5, "pytorch_seed": 5}
    assert with_overrides(config, {"seed": 5, **overrides}) == seeds | expected


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, "5", True, None])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(CorefError, match="the seed must be a whole number"):
        with_overrides({}, {"seed": seed})
