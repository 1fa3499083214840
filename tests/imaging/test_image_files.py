import shutil
import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image

from facade_jax.errors import FacadeError
from facade_jax.imaging.image_files import find_photos, read_photo
from facade_jax.imaging.photo import open_photo

# Four flat quarters, so that any turn or mirroring shows and lossy formats stay close.
QUARTERS = np.array([[[200, 40, 40], [40, 200, 40]], [[40, 40, 200], [220, 220, 220]]], np.uint8)
PHOTO = QUARTERS.repeat(32, axis=0).repeat(48, axis=1)

STORED_FOR_ORIENTATION = {
    1: PHOTO,
    2: PHOTO[:, ::-1],
    3: PHOTO[::-1, ::-1],
    4: PHOTO[::-1],
    5: PHOTO.swapaxes(0, 1),
    6: np.rot90(PHOTO),
    7: PHOTO[::-1, ::-1].swapaxes(0, 1),
    8: np.rot90(PHOTO, -1),
}


def as_photo(source):
    return open_photo(source).pixels


def assert_is_the_photo(pixels):
    assert (pixels.shape, pixels.dtype) == (PHOTO.shape, np.uint8)
    assert np.abs(pixels.astype(int) - PHOTO).mean() < 4


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
@pytest.mark.parametrize("orientation", STORED_FOR_ORIENTATION)
def test_exif_orientation_is_applied_once(tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    path = tmp_path / f"a{suffix}"
    Image.fromarray(STORED_FOR_ORIENTATION[orientation]).save(path, exif=exif)
    assert_is_the_photo(read_photo(path))


@pytest.mark.parametrize("orientation", STORED_FOR_ORIENTATION)
def test_twelve_bits_of_colour_are_turned_too(tmp_path, orientation):
    pixels = STORED_FOR_ORIENTATION[orientation].astype("<u2") << 4
    height, width, _ = pixels.shape
    tags = {256: width, 257: height, 258: 16, 262: 2, 273: 8, 274: orientation, 277: 3}
    tags[279] = pixels.nbytes
    fields = b"".join(struct.pack("<HHII", tag, 3, 1, value) for tag, value in tags.items())
    start = b"II*\0" + struct.pack("<I", 8 + pixels.nbytes) + pixels.tobytes()
    (tmp_path / "a.tif").write_bytes(start + struct.pack("<H", len(tags)) + fields + bytes(4))
    np.testing.assert_array_equal(read_photo(tmp_path / "a.tif"), PHOTO)


def test_a_pil_image_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    Image.fromarray(STORED_FOR_ORIENTATION[6]).save(tmp_path / "a.jpg", exif=exif)
    with Image.open(tmp_path / "a.jpg") as image:
        assert_is_the_photo(as_photo(image))


@pytest.mark.parametrize("name", ["a.HEIC", "misnamed.jpg"])
def test_heic_is_turned_once(tmp_path, name):
    # PHOTO, stored on its side with orientation 6, as a phone does.
    shutil.copy(Path(__file__).with_name("quarters.heic"), tmp_path / name)
    assert_is_the_photo(read_photo(tmp_path / name))


@pytest.mark.parametrize(
    ("mode", "name"),
    [("P", "a.png"), ("RGBA", "a.png"), ("CMYK", "a.JPG"), ("CMYK", "é 窓.tiff"), ("RGB", "a.bmp")],
)
def test_colour_modes_give_the_plain_photo(tmp_path, mode, name):
    Image.fromarray(PHOTO).convert(mode, palette=Image.Palette.ADAPTIVE).save(tmp_path / name)
    assert_is_the_photo(read_photo(tmp_path / name))


@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_grey_at_8_and_16_bits_is_the_same(tmp_path, suffix):
    grey = PHOTO[..., 0]
    for pixels in (grey, grey.astype(np.uint16) * 257):
        Image.fromarray(pixels).save(tmp_path / f"a{suffix}")
        np.testing.assert_array_equal(read_photo(tmp_path / f"a{suffix}"), np.dstack([grey] * 3))


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tif", ".heic"])
@pytest.mark.filterwarnings("ignore:Truncated File Read")
@pytest.mark.parametrize("kept", [0, 0.01, 0.8])
def test_a_truncated_file_is_named(tmp_path, suffix, kept):
    path = tmp_path / f"cut{suffix}"
    if suffix == ".heic":
        shutil.copy(Path(__file__).with_name("quarters.heic"), path)
    else:
        Image.fromarray(np.random.default_rng(0).integers(0, 255, (64, 64, 3), np.uint8)).save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(FacadeError, match=rf"cut\{suffix}: .*(empty|damaged)[^\n]*$"):
        read_photo(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [11_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(tmp_path, side):
    path = tmp_path / "huge.png"
    Image.new("RGB", (1, 1)).save(path)
    data = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", side, side) + data[24:29]
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])
    with pytest.raises(FacadeError, match=r"huge\.png: larger than the limit of 120 megapixels"):
        read_photo(path)


def test_arrays_become_rgb():
    np.testing.assert_array_equal(as_photo(np.dstack([PHOTO, PHOTO[..., :1]])), PHOTO)
    assert as_photo(np.array([[7]], np.uint8)).tolist() == [[[7, 7, 7]]]


@pytest.mark.parametrize(
    ("photo", "message"),
    [
        (PHOTO / 255, "uint8"),
        (PHOTO.transpose(2, 0, 1), "channels last"),
        (PHOTO[None], "channels last"),
        (PHOTO[:0], r"\(0, 96, 3\)"),
        (None, "not NoneType"),
        ("absent.jpg", "absent.jpg: No such file"),
    ],
)
def test_an_ambiguous_photo_is_refused(photo, message):
    with pytest.raises(FacadeError, match=message):
        as_photo(photo)


def test_photos_are_found_once_without_clutter(tmp_path):
    wanted = ["a.jpg", "a.png", "sub/B.JPG", "sub/a.jpg"]
    for name in [*wanted, ".DS_Store", "._a.jpg", "notes.txt", ".cache/c.jpg"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    found = find_photos([tmp_path, tmp_path / "sub/../a.jpg"])
    assert found == [tmp_path / name for name in wanted]


def test_finding_nothing_says_why(tmp_path):
    with pytest.raises(FacadeError, match="gone: no such file"):
        find_photos([tmp_path / "gone"])
    with pytest.raises(FacadeError, match="no photos in"):
        find_photos([tmp_path])


def test_a_large_photo_is_whole():
    pixels = np.random.default_rng(0).integers(0, 256, (701, 903, 3), np.uint8)
    np.testing.assert_array_equal(as_photo(Image.fromarray(pixels)), pixels)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("bits", [8, 10, 12, 14, 16])
def test_fewer_bits_within_16_give_the_8_bit_photo(tmp_path, suffix, bits):
    path = tmp_path / f"a{suffix}"
    for pixels in (PHOTO, PHOTO[..., :1]):
        cv2.imwrite(path, pixels[..., ::-1].astype(np.uint16) << (bits - 8))
        np.testing.assert_array_equal(read_photo(path), np.broadcast_to(pixels, PHOTO.shape))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_blocks": 1}])
def test_a_jpeg_needs_all_its_pixels_but_no_end_marker(tmp_path, options):
    path, exif = tmp_path / "a.jpg", Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    noise = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)
    Image.fromarray(noise).save(path, exif=exif, **options)
    whole, data = read_photo(path), path.read_bytes()
    np.testing.assert_array_equal(read_photo(path, data[:-2]), whole)
    for missing in range(30, 300):
        with pytest.raises(FacadeError, match="cut short"):
            read_photo(path, data[:-missing])
