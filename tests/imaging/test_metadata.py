import cv2
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base
from PIL.TiffImagePlugin import IFDRational

from facade_jax import FacadeError
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.metadata import (
    Metadata,
    check_perspective,
    is_sphere,
)
from facade_jax.imaging.photo import open_photo


def read_metadata(path):
    return open_photo(path).metadata


def save(path, camera=(), gps=(), photo=None, main=(), **options):
    exif = Image.Exif()
    exif.update(main)
    exif.get_ifd(IFD.Exif).update(camera)
    exif.get_ifd(IFD.GPSInfo).update(gps)
    (photo or Image.new("RGB", (60, 40))).save(path, exif=exif.tobytes(), **options)
    return path


SYDNEY = {
    GPS.GPSLatitudeRef: "S",
    GPS.GPSLatitude: (33.0, 51.0, 36.0),
    GPS.GPSLongitudeRef: "E",
    GPS.GPSLongitude: (151.0, 12.6, 0.0),
    GPS.GPSImgDirection: 271.5,
}


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp"])
def test_position_heading_and_lens(tmp_path, suffix):
    path = save(tmp_path / f"a.{suffix}", {Base.FocalLengthIn35mmFilm: 26}, SYDNEY)
    assert read_metadata(path) == Metadata(26, -33.86, 151.21, 271.5)


def test_the_lens_of_a_resized_photo_follows_from_the_sensor(tmp_path):
    aps_c = {Base.FocalLength: 18.0, Base.FocalPlaneXResolution: 6000 / 2.4}
    aps_c |= {
        Base.FocalPlaneResolutionUnit: 3,
        Base.ExifImageWidth: 6000,
        Base.ExifImageHeight: 4000,
    }
    assert read_metadata(save(tmp_path / "a.jpg", aps_c)).focal_length == pytest.approx(27)


def test_what_makes_no_sense_is_unknown(tmp_path):
    no_fix = {GPS.GPSLatitude: (0.0, 0.0, 0.0), GPS.GPSLongitude: (0.0, 0.0, 0.0)}
    camera = {Base.FocalLengthIn35mmFilm: 0, Base.FocalLength: 4.2}
    assert read_metadata(save(tmp_path / "a.jpg", camera, no_fix)) == Metadata()


def test_unused_seconds_may_be_zero_over_zero(tmp_path):
    gps = SYDNEY | {GPS.GPSLatitude: (33.0, 51.6, IFDRational(0, 0))}
    assert read_metadata(save(tmp_path / "a.jpg", gps=gps)).latitude == -33.86
    gps = SYDNEY | {GPS.GPSLatitude: (IFDRational(0, 0),) * 3}
    assert read_metadata(save(tmp_path / "a.jpg", gps=gps)).latitude is None


@pytest.mark.parametrize(("north", "heading"), [("T", 271.5), ("M", None)])
def test_a_heading_is_from_true_north(tmp_path, north, heading):
    path = save(tmp_path / "a.jpg", gps=SYDNEY | {GPS.GPSImgDirectionRef: north})
    assert read_metadata(path).heading == heading


@pytest.mark.parametrize(
    ("sensor_width", "stated", "size", "is_edited", "lens"),
    [
        (22.5, (600, 400), (600, 400), False, 28.8),
        (22.5, (600, 400), (400, 600), False, 28.8),
        (36, (600, 400), (600, 400), True, 18),
        (22.5, (600, 400), (150, 100), True, 28.8),
        (22.5, (600, 400), (300, 300), True, None),
        (22.5, (150, 100), (150, 100), False, None),
        (22.5, None, (300, 200), False, None),
        (36, (375, 250), (375, 250), True, None),
    ],
)
def test_a_lens_is_true_or_unknown(tmp_path, sensor_width, stated, size, is_edited, lens):
    camera = {Base.FocalLength: 18.0, Base.FocalPlaneXResolution: 600 / sensor_width * 25.4}
    camera |= dict(zip((Base.ExifImageWidth, Base.ExifImageHeight), stated or (), strict=False))
    camera[Base.DateTimeOriginal] = "2020:01:01 12:00:00"
    main = {Base.DateTime: f"202{is_edited:d}:01:01 12:00:00"}
    photo = Image.new("RGB", size)
    path = save(tmp_path / "a.jpg", camera, photo=photo, main=main)
    photo.save(tmp_path / "copy.png", **open_photo(path).kept)
    for file in (path, tmp_path / "copy.png"):
        assert read_metadata(file).focal_length == (lens and pytest.approx(lens, rel=1e-3))


def test_a_swept_panorama_is_refused_and_so_is_its_copy(tmp_path):
    path = save(tmp_path / "a.jpg", {Base.CustomRendered: 6})
    Image.new("RGB", (60, 40)).save(tmp_path / "copy.png", **open_photo(path).kept)
    for file in (path, tmp_path / "copy.png"):
        with pytest.raises(FacadeError, match="is a panorama"):
            check_perspective(read_photo(file), read_metadata(file))
    assert not read_metadata(save(path, {Base.CustomRendered: 3})).is_panorama  # HDR


def test_a_sphere_is_told_from_a_flat_photo_of_its_shape():
    flat = np.full((400, 800, 3), (150, 190, 240), np.uint8)
    flat[300:], flat[60:300, 150:650] = 90, (200, 170, 130)
    for top, left in np.mgrid[75:280:40, 170:630:50].reshape(2, -1).T:
        flat[top : top + 22, left : left + 18] = 40
    up, around = np.mgrid[-1.57:1.57:400j, -3.14:3.14:800j].astype(np.float32)
    x, y = 400 + 200 * np.tan(around), 280 + 200 * np.tan(up) / abs(np.cos(around))
    sphere = cv2.remap(flat, x.clip(0, 799), y.clip(0, 399), cv2.INTER_LINEAR)
    assert is_sphere(sphere) and is_sphere(np.roll(sphere, 350, axis=1))
    assert not any(map(is_sphere, (flat, flat[100:300, 200:600], flat * 0, flat[:1, :2])))


def test_real_spheres_are_told_from_crops_of_their_shape(real_data):
    for line in (real_data / "streets/poses.csv").read_text().splitlines()[1:]:
        photo = read_photo(real_data / "streets" / line.split(",")[0])
        assert is_sphere(photo[: photo.shape[1] // 2]) == ("spherical" in line), line
