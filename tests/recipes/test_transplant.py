import numpy as np
import pytest
import torch
from sklearn.linear_model import Ridge

import coref_ext
from recipes import transplant
from tests.support import DOCUMENTS, FIXTURES, TRAIN


def test_the_map_is_ridge_regression():
    new, old = torch.randn(2, 200, 6, generator=torch.manual_seed(0))
    peer = Ridge(alpha=transplant.RIDGE * 200 * new.var(dim=0).mean().item(), fit_intercept=False)
    assert np.allclose(transplant.linear_map(new, old[:, :4]), peer.fit(new, old[:, :4]).coef_.T, atol=1e-5)


@pytest.mark.slow
def test_a_head_finds_what_it_learned_on_an_encoder_that_it_has_never_seen(archive, tmp_path):
    """The new encoder is random, but has more dimensions than the text has words, so the map is exact."""
    (tmp_path / "wide.jsonnet").write_text(
        f"(import '{FIXTURES}/gnncr.jsonnet') {{ train_data_path: {{ tiny: '{TRAIN}' }}, "
        "model+: { word_encoder+: { transformer+: { config_overrides: { hidden_size: 512 } } } } }"
    )
    transplant.main(str(archive), tmp_path / "wide.jsonnet", tmp_path / "start")
    old, new = coref_ext.load(archive), coref_ext.load(tmp_path / "start")
    assert new.predictor._model.word_encoder.head_dim == 512 != old.predictor._model.word_encoder.head_dim
    before, after = ([result.clusters for result in one.resolve_all(DOCUMENTS)] for one in (old, new))
    assert after == before
    assert all(before)
