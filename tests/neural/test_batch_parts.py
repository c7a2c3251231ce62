import pytest
import torch

from isogloss.errors import IsoglossError
from isogloss.neural.batch_parts import summed_within_memory


@pytest.mark.parametrize("room", [0, 1, 3, 11])
def test_halving_a_batch_leaves_its_figures_and_gradients_as_they_are(room):
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(4, 2), torch.randn(11, 4)

    def figures(part, room=room):
        if len(part) > room:
            raise torch.OutOfMemoryError
        return torch.stack([layer(part).square().sum(), part.sum()])

    if not room:
        with pytest.raises(IsoglossError, match="does not fit"):
            summed_within_memory(figures, layer, [rows])
        return
    ours, whole = summed_within_memory(figures, layer, [rows]), figures(rows, 11)
    torch.testing.assert_close(ours, whole)
    torch.testing.assert_close(*(torch.autograd.grad(one[0] / 3, list(layer.parameters())) for one in (ours, whole)))
