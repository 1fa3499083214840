import numpy as np
import pytest
from PIL import Image

from facade_jax import FacadeError
from facade_jax.data.cutouts import open_cutouts
from facade_jax.data.datasets import cityscapes
from facade_jax.data.example import HIDDEN
from facade_jax.data.occluders import hide_share, procedural_tree
from facade_jax.data.synthesis import CLASSES, patterns, render_facade
from facade_jax.data.synthesis.blending import poisson_blend
from facade_jax.data.synthesis.scenery import in_scenery


@pytest.mark.parametrize("share", [(0.2, 0.3), (0.3, 0.4), (0.4, 0.5), (0.5, 0.6)])
def test_the_share_is_hit_and_the_rest_is_untouched(share):
    for seed in range(6):
        clean, rng = (
            render_facade(seed, (160, 120))._replace(occlusion=None),
            np.random.default_rng(seed),
        )
        example, reached = hide_share(clean, CLASSES, rng, procedural_tree, share)
        facade = ~np.isin(clean.labels, [CLASSES.index("sky"), CLASSES.index("other")])
        assert reached == pytest.approx((example.occlusion == HIDDEN)[facade].mean())
        assert share[0] <= reached <= share[1]
        np.testing.assert_array_equal(example.labels, render_facade(seed, (160, 120)).labels)
        assert 0.2 < (example.photo == clean.photo).all(-1).mean() < 1 - share[0] / 2


def test_blending_softens_the_seam_and_leaves_no_ghost():
    pasted = np.zeros((60, 60), bool)
    pasted[10:50, :40] = pasted[30, 40:] = True
    composite = np.where(pasted[..., None], (20, 90, 20), (220, 220, 220)).astype(np.uint8)
    blended = poisson_blend(composite, pasted)
    np.testing.assert_array_equal(blended[~pasted], composite[~pasted])
    assert 100 < blended[10, 20, 0] < 200
    assert np.abs(blended[20:40, :30].astype(int) - (20, 90, 20)).max() <= 1
    np.testing.assert_array_equal(blended[30, 45:], composite[30, 45:])


def colours(name, for_test):
    draw, rng = open_cutouts(str(name), for_test), np.random.default_rng(0)
    return {int(cutout[-3, -3, 0]) for cutout in (draw(rng) for _ in range(40))}


def test_tests_get_files_of_their_own(tmp_path):
    for index in range(5):
        Image.new("RGBA", (9, 9), (index, 0, 0, 255)).save(tmp_path / f"{index}.png")
    assert (colours(tmp_path, False), colours(tmp_path, True)) == ({0, 2, 3, 4}, {1})
    Image.new("RGB", (9, 9)).save(tmp_path / "flat.jpg")
    with pytest.raises(FacadeError, match=r"flat\.jpg: .* transparent background"):
        open_cutouts(str(tmp_path))


def test_cars_are_cut_from_the_layout_of_cityscapes(tmp_path):
    labels = np.full((40, 80), cityscapes.CLASSES.index("road"), np.uint8)
    labels[10:30, 20:50] = 26
    for part, red in (("train", 10), ("val", 20), ("test", 30)):
        photo = np.full((40, 80, 3), red, np.uint8)
        for kind, pixels in (
            ("leftImg8bit", photo),
            ("gtFine_labelIds", labels),
            ("gtFine_color", photo),
        ):
            folder = tmp_path / kind.partition("_")[0] / part / "ulm"
            folder.mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / f"ulm_{red}_{kind}.png")
    name = f"cityscapes={tmp_path}"
    assert (colours(name, False), colours(name, True)) == ({10}, {20})


def test_a_source_without_occluders_is_named():
    with pytest.raises(FacadeError, match="no class to cut out"):
        open_cutouts("synthetic=")
    with pytest.raises(FacadeError, match="give trees, or hslu=FOLDER"):
        open_cutouts("hslu")


def test_patterns_are_seeded_and_vary_in_their_balconies():
    maps = [patterns.render_pattern(seed) for seed in range(40)]
    np.testing.assert_array_equal(maps[3], patterns.render_pattern(3))
    assert all(0.04 < (labels == patterns.WINDOW).mean() < 0.5 for labels in maps)
    longest = [(labels == patterns.BALCONY).mean(axis=1).max() for labels in maps]
    assert min(longest) == 0 and max(longest) > 0.85 and any(0.2 < x < 0.7 for x in longest)


def test_scenery_is_sky_and_other_round_a_piece_of_the_facade():
    piece = render_facade(0, (96, 64))
    piece = piece._replace(labels=np.zeros_like(piece.labels))
    rngs = map(np.random.default_rng, range(12))
    scenes = [in_scenery(piece, CLASSES, rng, procedural_tree) for rng in rngs]
    assert {CLASSES[x] for s in scenes for x in np.unique(s.labels)} == {"wall", "sky", "other"}
    assert min((scene.labels == 0).mean() for scene in scenes) == 0
