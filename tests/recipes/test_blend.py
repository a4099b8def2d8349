import pytest
import torch
from safetensors.torch import load_file, save_file

from recipes.blend import blend


def model(folder, **weights):
    folder.mkdir()
    (folder / "config.json").write_text(folder.name)
    save_file({name: torch.tensor(values) for name, values in weights.items()}, folder / "weights.safetensors")
    return folder


def test_the_later_model_has_its_share_and_gives_the_config(tmp_path):
    blend(model(tmp_path / "a", w=[0.0, 8.0]), model(tmp_path / "b", w=[4.0, 0.0]), tmp_path / "mean", share=0.75)
    assert load_file(tmp_path / "mean/weights.safetensors")["w"].tolist() == [3, 2]
    assert (tmp_path / "mean/config.json").read_text() == "b"


@pytest.mark.parametrize("later", [{"w": [1.0, 2.0]}, {"v": [1.0]}, {"v": [1.0], "w": [1.0]}])
def test_two_different_models_are_refused(tmp_path, later):
    earlier = model(tmp_path / "a", v=[1.0], w=[1.0, 2.0])
    with pytest.raises(SystemExit, match=r"not one model: they differ in [vw]"):
        blend(earlier, model(tmp_path / "b", **later), tmp_path / "mean", share=0.5)
    assert not (tmp_path / "mean").exists()
