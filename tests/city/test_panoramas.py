import math

import cv2
import numpy as np
import pytest
from PIL import Image

import facade_jax
from facade_jax import FacadeError
from facade_jax.city.levelling import find_lines, levelling
from facade_jax.data.synthesis.district import House, Town
from facade_jax.data.synthesis.street_view import render_street_view
from facade_jax.imaging.photo import open_photo
from facade_jax.imaging.projections import Pyramid, Sphere
from tests.city.streets import RATIO, WIDTH, front, in_colours
from tests.imaging.test_metadata import save

SPHERE = Sphere((WIDTH // 2, WIDTH))
TILT = cv2.Rodrigues(np.radians([7, -5, 0]))[0]
XMP = """<rdf:Description GPano:ProjectionType="equirectangular" GPano:PoseHeadingDegrees="350"
    GPano:FullPanoWidthPixels="{}" GPano:CroppedAreaImageWidthPixels="{}"
    GPano:CroppedAreaImageHeightPixels="{}" GPano:CroppedAreaLeftPixels="{}">
    <GPano:CroppedAreaTopPixels>{}</GPano:CroppedAreaTopPixels></rdf:Description>"""


@pytest.fixture(scope="module")
def photo():
    """From a tilted camera, with a house of 18 by 12.8 m across its seam and a smaller ahead."""
    behind = np.array([(-8, -20), (10, -20), (10, -10), (-8, -10)])
    ahead = np.array([(-2, 12), (10, 12), (10, 20), (-2, 20)])
    houses = [
        House("a", behind, 12.8, [front(4, 6)] * 4),
        House("b", ahead, 9.6, [front(3, 4)] * 4),
    ]
    stop, rng = np.zeros(3), np.random.default_rng(0)
    return in_colours(
        render_street_view(Town(houses, [], stop), stop, 2, WIDTH, rng).through(SPHERE, TILT)
    )


def test_a_panorama_is_levelled_by_its_lines(photo):
    rotation = levelling(find_lines(Pyramid(photo, SPHERE)), SPHERE)
    assert math.degrees(math.acos(rotation[2] @ TILT[2])) < 0.4


@pytest.mark.parametrize("has_tags", [False, True])
def test_a_panorama_gives_its_facades_whole(photo, has_tags, tmp_path, colour_parser):
    picture, xmp = photo[100:600], XMP.format(2 * WIDTH, 2 * WIDTH, 1000, 0, 200).encode()
    options = {"photo": Image.fromarray(picture if has_tags else photo), "quality": 95}
    save(tmp_path / "a.jpg", **options, xmp=xmp * has_tags)
    rows = facade_jax.survey(tmp_path / "a.jpg", tmp_path / "out", height=12.8).rows
    assert [(x["windows"], x["floors"], x["flags"]) for x in rows] == [(24, 4, ""), (12, 3, "")]
    assert [x["window_wall_ratio"] for x in rows] == pytest.approx([RATIO] * 2, abs=0.015)
    assert rows[0]["width_m"] == pytest.approx(18, rel=0.04)
    layout = facade_jax.read_layout(tmp_path / "out/photos/a.layout.json")
    assert layout.projection == "equirectangular"
    windows = (x for x in layout.facades[0].elements if x.kind == "window")
    middles = np.array([np.mean(x.photo_polygon, axis=0) for x in windows])
    columns, rows = middles.astype(int).T
    assert (photo[rows + 100 * has_tags, columns % WIDTH] < 100).all()


def test_the_tags_give_the_angles_and_the_heading_of_a_part_of_a_sphere(tmp_path):
    xmp = XMP.format(360, 90, 60, 180, 50).encode()
    metadata = open_photo(save(tmp_path / "a.jpg", xmp=xmp)).metadata
    assert np.degrees([metadata.sphere.across, metadata.sphere.top]) == pytest.approx([90, 40])
    assert metadata.heading == 35
    cropped = save(tmp_path / "b.jpg", photo=Image.new("RGB", (60, 20)), xmp=xmp)
    assert open_photo(cropped).metadata.sphere is None


def test_what_needs_a_flat_photo_refuses_a_panorama(photo, colour_parser):
    with pytest.raises(FacadeError, match="is a panorama"):
        facade_jax.load().reconstruct(photo, height=12)
    with pytest.raises(FacadeError, match="is a panorama"):
        facade_jax.load().measure(photo, corners=(0, 0, 9, 0, 9, 9, 0, 9))
    assert colour_parser.calls == 0
