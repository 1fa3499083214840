"""Photos as people save them, through each command that takes photos."""

import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.masks.files import write_mask
from tests.cli.test_commands import fails
from tests.facade.streets import CLASSES, TREE, building, grainy, under_the_sky

SIZE = (420, 380)
BAD = ("cut.jpg", "empty.png")


@pytest.fixture
def photos(tmp_path):
    """Each good one is the same picture, kept without loss."""
    folder, photo = tmp_path / "фото é", under_the_sky(building(), size=SIZE)
    photo[200:230, 100:130] = TREE
    for name in ("north", "south"):
        (folder / name).mkdir(parents=True)
    plain, turned = Image.fromarray(photo), Image.Exif()
    turned[0x0112] = 6
    plain.save(folder / "north/a.png")
    plain.save(folder / "south/a.webp", lossless=True)
    colours, indices = np.unique(photo.reshape(-1, 3), axis=0, return_inverse=True)
    (paletted := Image.fromarray(np.uint8(indices.reshape(SIZE)))).putpalette(colours.tobytes())
    paletted.save(folder / "south/a.PNG")
    plain.rotate(90, expand=True).save(folder / "turned.png", exif=turned)
    plain.convert("RGBA").save(folder / "with alpha.png")
    plain.convert("CMYK").save(folder / "=cmyk.tif")
    plain.save(folder / "cut.jpg")
    (folder / "cut.jpg").write_bytes((folder / "cut.jpg").read_bytes()[:2000])
    for name in ("empty.png", ".DS_Store", "._a.png"):
        (folder / name).touch()
    return folder


@pytest.mark.parametrize(
    ("command", "options", "compared"),
    [
        ("predict", {}, read_photo),
        ("survey", {}, lambda file: repr(facade_jax.read_layout(file).facades)),
        ("inpaint", {}, read_photo),
        ("reconstruct", {"height": 18}, lambda file: file.read_bytes()),
        ("refine", {"classes": CLASSES}, read_photo),
    ],
)
def test_each_gives_the_plain_photos_result(
    photos, tmp_path, colour_parser, command, options, compared
):
    if command == "refine":
        facade_jax.predict(photos, tmp_path / "masks")
        write_mask(tmp_path / "masks/cut.png", np.zeros(SIZE), CLASSES)
        options = options | {"masks": tmp_path / "masks"}
    before = {path: path.read_bytes() for path in photos.rglob("*.*")}
    for _ in range(2):
        outcome = getattr(facade_jax, command)(photos, out=photos / "out", **options)
        assert sorted(path.name for path in outcome.failed) == list(BAD)
        assert len(set(outcome.done.values())) == 6
    first, *others = map(compared, outcome.done.values())
    assert all(np.array_equal(first, other) for other in others)
    assert all(path.read_bytes() == data for path, data in before.items())


@pytest.mark.parametrize("size", [(1, 1), (3, 40_000), (33_000, 2)])
def test_a_dot_or_a_strip_gets_a_result_of_its_size(tmp_path, colour_parser, size):
    photo = np.full((*size, 3), building()[0, 0])
    photo[: size[0] // 2 + 1, : size[1] // 2 + 1] = TREE
    Image.fromarray(grainy(photo)).save(path := tmp_path / "a.png")
    for command in (facade_jax.predict, facade_jax.inpaint):
        done, failed = command(path, tmp_path / command.__name__)
        assert not failed and read_photo(done[path]).shape == photo.shape
    assert facade_jax.survey(path, tmp_path / "survey").rows[0]["window_wall_ratio"] is None


def test_a_full_disk_stops_the_job_with_one_line(photos, tmp_path, colour_parser, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("facade_jax.imaging.image_files.write_bytes", full)
    assert "No space left on device; make room" in fails("predict", photos, "--out", tmp_path / "o")
    assert not list((tmp_path / "o").rglob("*.png"))
