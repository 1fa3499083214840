import cv2
import numpy as np
import pytest
from PIL import Image

from facade_jax.data.classes import match_classes
from facade_jax.errors import FacadeError
from facade_jax.files import write_json
from facade_jax.imaging.classes import ECP_COLOURS, palette
from facade_jax.imaging.masks.files import (
    hold_ids,
    read_hidden,
    read_mask,
    write_hidden,
    write_mask,
)
from facade_jax.imaging.masks.folder import MaskFolder
from facade_jax.vocabulary import IGNORE

CLASSES = ("window", "wall", "balcony", "door")
LABELS = np.ones((60, 80), np.uint8)
LABELS[11:31, 13:33] = 0
LABELS[31:39, 9:37] = 2
LABELS[35:, 51:69] = 3


def read(folder, stem):
    return match_classes(folder.own_classes, folder.classes)[folder.read_own(stem)]


def save(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def test_a_written_mask_holds_indices_and_shows_colours(tmp_path):
    labels = LABELS.copy()
    labels[0] = IGNORE
    write_mask(tmp_path / "a.png", labels, CLASSES)
    np.testing.assert_array_equal(read_mask(tmp_path / "a.png", CLASSES), labels)
    with Image.open(tmp_path / "a.png") as image:
        shown = np.asarray(image.convert("RGB"))
    assert shown[[0, 20], 20].tolist() == [[0, 0, 0], [255, 0, 0]]
    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


@pytest.mark.parametrize(
    "pixels",
    [LABELS, LABELS.astype(np.uint16), np.dstack([LABELS] * 3), palette(CLASSES)[LABELS]],
    ids=["grey", "16-bit", "ids in RGB", "colours"],
)
def test_each_form_of_mask_gives_the_labels(tmp_path, pixels):
    np.testing.assert_array_equal(read_mask(save(tmp_path / "a.png", pixels), CLASSES), LABELS)


def test_ids_from_one_leave_zero_unlabelled(tmp_path):
    path = save(tmp_path / "a.png", np.array([[0, 1, 4, 255]], np.uint8))
    assert read_mask(path, CLASSES, first_id=1).tolist() == [[IGNORE, 0, 3, IGNORE]]
    with pytest.raises(FacadeError, match=r"a\.png: 1 pixels have id 4.*start at 1"):
        read_mask(path, CLASSES)


def test_a_black_and_white_mask_needs_two_classes(tmp_path):
    path = save(tmp_path / "a.png", np.array([[0, 255]], np.uint8))
    assert read_mask(path, ["wall", "window"]).tolist() == [[0, 1]]
    with pytest.raises(FacadeError, match="only 0 and 255"):
        read_mask(path, CLASSES)


@pytest.mark.parametrize("damage", ["jpeg", "blur", "halves"])
def test_blended_edges_invent_no_class(tmp_path, damage):
    """Between a red window and a yellow wall lies the orange of a door."""
    colours = palette(CLASSES)[LABELS]
    if damage == "jpeg":
        path = save(tmp_path / "a.jpg", colours, quality=75)
    elif damage == "blur":
        path = save(tmp_path / "a.png", cv2.GaussianBlur(colours, (3, 3), 0))
    else:
        path = save(tmp_path / "a.png", cv2.blur(colours, (2, 2)))
    labels = read_mask(path, CLASSES)
    assert (labels == LABELS).mean() > (0.96 if damage == "halves" else 0.995)
    assert not (labels[:, :45] == CLASSES.index("door")).any()


def test_an_unknown_colour_is_reported_with_its_count(tmp_path):
    colours = palette(CLASSES)[LABELS]
    colours[2:6, 40:45] = (10, 130, 90)
    with pytest.raises(FacadeError, match=r"a\.png: the colour \(10, 130, 90\) of 20 pixels"):
        read_mask(save(tmp_path / "a.png", colours), CLASSES)


def test_ids_in_a_jpeg_are_refused(tmp_path):
    with pytest.raises(FacadeError, match="do not survive JPEG"):
        read_mask(save(tmp_path / "a.jpg", LABELS), CLASSES)


def test_a_folder_matches_classes_by_name_and_skips_other_outputs(tmp_path):
    own = ["tree", "Door", "window"]
    write_json(tmp_path / "classes.json", own)
    write_mask(tmp_path / "a.v2.png", np.array([[0, 1, 2]]), own)
    for name in ("a.v2.overlay.jpg", "a.v2.occlusion.png", "._a.png"):
        (tmp_path / name).touch()
    write_json(tmp_path / "a.v2.json", {"generator": "facade-jax"}, indent=None)
    folder = MaskFolder(tmp_path, CLASSES)
    assert (folder.stems, folder.own_classes) == (("a.v2",), tuple(own))
    assert read(folder, "a.v2").tolist() == [[IGNORE, 3, 0]]
    assert folder.read_own("a.v2").tolist() == [[0, 1, 2]]
    with pytest.raises(FacadeError, match="no mask for b"):
        read(folder, "b")


def test_a_known_colour_that_the_classes_lack_is_no_class(tmp_path):
    save(tmp_path / "a_mask.png", np.array([[ECP_COLOURS["chimney"], (255, 255, 0)]], np.uint8))
    folder = MaskFolder(tmp_path, CLASSES)
    assert read(folder, "a").tolist() == [[IGNORE, 1]]
    assert folder.own_classes[folder.read_own("a")[0, 0]] == "chimney"


def test_unnamed_ids_follow_the_classes(tmp_path):
    save(tmp_path / "a.png", np.ones_like(LABELS))
    save(tmp_path / "b.png", LABELS)
    np.testing.assert_array_equal(read(MaskFolder(tmp_path, CLASSES), "b"), LABELS)


def test_unnamed_ids_that_may_start_at_one_are_refused(tmp_path):
    save(tmp_path / "a.png", np.array([[1, 2, 3]], np.uint8))
    with pytest.raises(FacadeError, match="ids start at 1"):
        MaskFolder(tmp_path, CLASSES)
    write_json(tmp_path / "classes.json", ["void", *CLASSES])
    assert read(MaskFolder(tmp_path, CLASSES), "a").tolist() == [[0, 1, 2]]


def test_unnamed_ids_whose_palette_tells_another_order_go_by_colour(tmp_path):
    write_mask(tmp_path / "a.png", LABELS, CLASSES)
    np.testing.assert_array_equal(read(MaskFolder(tmp_path, CLASSES), "a"), LABELS)
    np.testing.assert_array_equal(read(MaskFolder(tmp_path, CLASSES[::-1]), "a"), 3 - LABELS)


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_an_occlusion_mask_is_read_in_any_mode(tmp_path, mode):
    hidden = np.tri(6, dtype=bool)
    Image.fromarray(hidden.view(np.uint8) * 255).convert(mode).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_hidden(tmp_path / "a.png"), hidden)


@pytest.mark.parametrize("paint", [(255, 255, 255), (128, 0, 0)])
@pytest.mark.parametrize("is_black_first", [True, False])
def test_an_occlusion_masks_palette_may_be_in_any_order(tmp_path, paint, is_black_first):
    hidden = np.tri(6, dtype=bool)
    image = Image.fromarray((hidden == is_black_first).view(np.uint8))
    image.putpalette((0, 0, 0, *paint) if is_black_first else (*paint, 0, 0, 0))
    image.save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_hidden(tmp_path / "a.png"), hidden)


def test_white_is_unknown_among_occlusion_masks_of_ids(tmp_path):
    a = save(tmp_path / "a.png", np.array([[0, 1, 255]], np.uint8))
    b = save(tmp_path / "b.png", np.array([[0, 0, 255]], np.uint8))
    assert read_hidden(a).tolist() == [[False, True, False]]
    assert not read_hidden(b, among_ids=hold_ids([a, b])).any()
    assert read_hidden(b, among_ids=hold_ids([b])).tolist() == [[False, False, True]]


def test_a_mask_that_lies_on_its_side_is_put_down_to_exif(tmp_path):
    with pytest.raises(FacadeError, match=r"a\.png is 80x60, but its photo is 60x80.*EXIF"):
        read_hidden(save(tmp_path / "a.png", LABELS), (80, 60, 3))


@pytest.mark.parametrize("shape", [(1, 1), (301, 403)])
def test_an_occlusion_mask_is_a_sound_png_of_8_bit_greys(tmp_path, shape):
    hidden = np.random.default_rng(0).random(shape) < 0.7
    write_hidden(path := tmp_path / "a.png", hidden)
    with Image.open(path) as image:
        assert image.mode == "L"
        image.verify()
    np.testing.assert_array_equal(cv2.imread(path, cv2.IMREAD_UNCHANGED), 255 * hidden)
