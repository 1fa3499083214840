import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

from facade_jax.data.metadata import Metadata, read_metadata


def save(path, camera=(), gps=(), photo=None, **options):
    exif = Image.Exif()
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
