import numpy as np
import pytest

from facade_jax.data.synthesis import render_tree


@pytest.mark.parametrize("height", [1, 17, 600])
def test_a_tree_has_the_height_asked_for(height):
    tree = render_tree(np.random.default_rng(0), height)
    assert (tree.shape[0], tree.shape[2], tree.dtype) == (height, 4, np.uint8)


def test_trees_are_crowns_on_trunks_and_range_from_bare_to_dense():
    densities = []
    for seed in range(30):
        solid = render_tree(np.random.default_rng(seed), 200)[..., 3] > 127
        assert 2 <= solid[-5].sum() <= 10
        assert not solid[:, [0, -1]].any()
        densities.append(solid[30:130].mean())
    assert min(densities) < 0.2
    assert max(densities) > 0.4
