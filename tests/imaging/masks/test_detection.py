import cv2
import numpy as np
import pytest
from PIL import Image

from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.imaging.masks.detection import looks_like_mask
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.pictures import coloured

PHOTO, LABELS, _ = render_facade(3)
WHITE = (CLASSES.index("window") == LABELS).view(np.uint8) * 255


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("ids.png", LABELS),
        ("16-bit ids.png", LABELS.astype(np.uint16)),
        ("colours.png", coloured(LABELS, CLASSES)),
        ("colours.jpg", coloured(LABELS.repeat(2, 0).repeat(2, 1), CLASSES)),
        ("white.png", WHITE),
        ("white.jpg", WHITE),
        ("16-bit white.png", WHITE.astype(np.uint16) * 257),
        ("soft.png", cv2.GaussianBlur(WHITE, (3, 3), 0)),
        ("layer.png", np.dstack([WHITE * 0] * 3 + [WHITE])),
    ],
)
def test_a_mask_is_known_in_any_form(tmp_path, name, pixels):
    Image.fromarray(pixels).save(tmp_path / name, quality=90)
    assert looks_like_mask(tmp_path / name)


def test_our_own_mask_is_known(tmp_path):
    write_mask(tmp_path / "a.png", LABELS, CLASSES)
    assert looks_like_mask(tmp_path / "a.png")


@pytest.mark.parametrize("form", ["RGB.jpg", "RGB.png", "L.jpg", "L.png", "P.png"])
@pytest.mark.parametrize(
    "pixels",
    [PHOTO, np.pad(PHOTO, ((600, 600), (600, 600), (0, 0))), PHOTO * 0 + 200, PHOTO[:1, :1]],
    ids=["facade", "wide border", "blank", "one pixel"],
)
def test_a_photo_is_no_mask(tmp_path, pixels, form):
    Image.fromarray(pixels).convert(form[:-4], palette=Image.Palette.ADAPTIVE).save(tmp_path / form)
    assert not looks_like_mask(tmp_path / form)


def test_a_damaged_file_is_left_for_its_reader_to_name(tmp_path):
    (tmp_path / "a.png").touch()
    assert not looks_like_mask(tmp_path / "a.png")


@pytest.mark.parametrize("pixels", [PHOTO, PHOTO[..., 1]], ids=["colour", "grey"])
def test_a_photo_that_uses_few_of_its_16_bits_is_no_mask(tmp_path, pixels):
    cv2.imwrite(tmp_path / "a.png", pixels.astype(np.uint16) * 2)
    assert not looks_like_mask(tmp_path / "a.png")
