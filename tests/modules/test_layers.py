import pytest
import torch

from coref_ext.modules.layers import Dropout


@pytest.mark.parametrize("share", [0.05, 0.3, 0.9])
def test_each_place_is_dropped_alone_with_the_given_chance_and_the_mean_stays(share):
    torch.manual_seed(0)
    ones = torch.ones(50_001, 4, requires_grad=True)  # a row shares one random number
    result = Dropout(share)(ones)
    dropped = (result == 0).float()
    torch.testing.assert_close(dropped.mean(dim=0), torch.full((4,), share), atol=0.01, rtol=0)
    torch.testing.assert_close(dropped.T.corrcoef(), torch.eye(4), atol=0.02, rtol=0)
    assert result.max().item() == pytest.approx(1 / (1 - share), rel=1e-3)
    assert torch.equal(torch.autograd.grad(result.sum(), ones)[0], result)


def test_the_ends_and_odd_shapes():
    values = torch.randn(3, 5).T
    assert torch.equal(Dropout(0)(values), values)
    assert torch.equal(Dropout(0.5).eval()(values), values)
    assert not Dropout(1)(values).any()
    assert Dropout(0.5)(values.bfloat16()).dtype == torch.bfloat16
    assert Dropout(0.5)(values[:0]).shape == (0, 3)
