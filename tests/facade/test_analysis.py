import cv2
import numpy as np
import pytest

from benchmarks.harness.cameras import errors
from facade_jax import FacadeError
from facade_jax.facade.analysis import find_facades
from facade_jax.facade.camera import project
from facade_jax.facade.surfaces import drawing_of
from facade_jax.imaging.metadata import Metadata
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.pictures import coloured
from facade_jax.inference.parse import Parse
from tests.facade.streets import (
    COLOURS,
    SIZE,
    TREE,
    ColourParser,
    building,
    pasted,
    ratio,
    seen,
    under_the_sky,
)


def facades(photo, **options):
    parser = ColourParser()
    parse = parser(Photo(photo, metadata=Metadata(options.pop("lens", None))))
    return [found.facade for found in find_facades(parse, parser, **options)[1]]


def window_ratio(facade):
    return facade.areas.windows / facade.areas.gross


def test_a_frontal_facade_is_left_alone_and_read_exactly():
    (facade,) = facades(under_the_sky(building()))
    np.testing.assert_allclose(np.array(facade.from_photo)[:, :2], np.eye(3, 2), atol=1e-9)
    assert (len(facade.floors), len(facade.columns), facade.flags) == (4, 5, [])
    assert (facade.wall.width, facade.wall.height) == pytest.approx((300, 350), abs=2)
    assert window_ratio(facade) == pytest.approx(ratio(), abs=0.003)

    windows = [x for x in facade.elements if x.kind == "window"]
    assert [(x.floor, x.column) for x in windows] == list(np.ndindex(4, 5))
    assert np.min(windows[15].photo_polygon, axis=0) == pytest.approx((58, 236), abs=1)
    owners = {(x.floor, x.column): facade.elements[x.balcony] for x in windows if x.balcony}
    assert {place: x.kind for place, x in owners.items()} == {(3, 0): "balcony", (3, 1): "balcony"}


@pytest.mark.parametrize(
    ("yaw", "pitch", "given", "source"),
    [(40, 25, 40, "exif"), (-35, 0, 40, "exif"), (0, 28, 40, "exif"), (-35, 22, None, "measured")],
)
def test_an_oblique_facade_gets_its_true_proportions(yaw, pitch, given, source):
    front = building()
    photo, matrix = seen(front, yaw, pitch, 40)
    (facade,) = facades(photo, lens=given)
    slope, aspect = errors(np.array(facade.from_photo) @ matrix, front.shape)
    assert slope < 1 and aspect < 4
    assert (facade.lens, len(facade.floors), len(facade.columns)) == (source, 4, 5)
    assert window_ratio(facade) == pytest.approx(ratio(), abs=0.01)


def test_a_view_that_does_not_fix_the_aspect_is_flagged():
    (facade,) = facades(seen(building(), 55, 0, 30)[0])
    assert facade.flags == ["assumed_lens"]
    (facade,) = facades(seen(building(), 20, 0, 30)[0])
    assert (facade.lens, facade.flags) == ("assumed", [])


def test_a_corner_building_gives_two_facades():
    photo, camera = None, np.array([[700, 0, 400], [0, 700, 300], [0, 0, 1]])
    tilt = cv2.Rodrigues(np.array([-0.2, 0, 0]))[0]
    for columns, along, start in ((6, (0.8, 0, -0.6), -360), (4, (0.6, 0, 0.8), 0)):
        origin = np.array([20, -180, 560]) + start * np.array(along)
        matrix = camera @ np.c_[tilt @ along, tilt[:, 1], tilt @ (origin - (0, 110, 0))]
        lit = cv2.convertScaleAbs(building(columns=columns), alpha=1 if start else 0.85)
        photo = pasted(lit, matrix, photo)
    found = facades(photo, lens=700 * 43.27 / np.hypot(*SIZE))
    assert [len(facade.columns) for facade in found] == [6, 4]
    widths = [350 * facade.wall.width / facade.wall.height for facade in found]
    assert widths == pytest.approx([360, 240], rel=0.07)


def repainted(front, colour):
    return np.where((front == COLOURS[1]).all(-1, keepdims=True), np.uint8(colour), front)


def test_a_row_is_split_by_its_eaves_or_its_paint_and_flagged_at_a_faint_change():
    stepped = facades(under_the_sky(building(6, 5), building(4, 4)))
    assert [(len(x.floors), len(x.columns)) for x in stepped] == [(6, 5), (4, 4)]
    painted = facades(under_the_sky(building(), repainted(building(4, 4), (245, 215, 215))))
    assert [x.wall.width for x in painted] == pytest.approx([300, 240], abs=6)
    (row,) = facades(under_the_sky(building(), repainted(building(), (224, 203, 188))))
    assert row.flags == ["possible_row"]


def test_a_masks_trim_is_not_taken_for_a_neighbours_paint():
    classes, labels = ("sky", "wall", "window", "pillar"), np.zeros((400, 600), np.uint8)
    rows, columns = np.indices((350, 600))
    labels[50:] = np.where(
        (rows % 70 > 34) & (abs(columns % 60 - 30) < 12), 2, 1 + 2 * (columns > 300)
    )

    def count(picture):
        return len(find_facades(Parse.of_mask(Photo(picture), labels, classes))[1])

    assert (count(coloured(labels, classes)), count(drawing_of(labels, classes))) == (2, 1)


def test_a_neighbour_that_the_photo_cuts_is_left_out():
    photo = under_the_sky(building(), repainted(building(), (230, 210, 198)))
    assert facades(photo[:, :385])[0].wall.width == pytest.approx(300, abs=6)


def test_four_corners_in_any_order_take_the_place_of_the_search():
    front = building()
    photo, matrix = seen(front, 30, 15, 30)
    corners = project(matrix, np.array([(180, 350), (0, 0), (0, 350), (180, 0)]))
    (facade,) = facades(photo, corners=corners.ravel())
    assert len(facade.columns) == 3
    assert facade.wall.width / facade.wall.height == pytest.approx(180 / 350, rel=0.01)
    with pytest.raises(FacadeError, match="do not enclose"):
        facades(photo, corners=[0, 0, 9, 9, 20, 20, 50, 50])


def test_doubts_are_flagged():
    photo = under_the_sky(building())
    photo[360:, 40:340][:210] = TREE
    assert facades(photo)[0].flags == ["mostly_hidden"]
    assert facades(building())[0].flags == ["cut_off"]
    assert facades(under_the_sky(building())[:, 100:300])[0].flags == []
    small = cv2.resize(
        under_the_sky(building()), None, fx=0.3, fy=0.3, interpolation=cv2.INTER_NEAREST
    )
    assert facades(small)[0].flags == ["too_small"]


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (200, 200)])
@pytest.mark.parametrize("colour", COLOURS[:2])
def test_no_windows_mean_no_facade(size, colour):
    assert facades(np.full((*size, 3), colour)) == []


def test_noise_never_crashes():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        blocks = COLOURS[rng.integers(len(COLOURS), size=rng.integers(1, 14, 2))]
        photo, _ = seen(blocks.repeat(20, 0).repeat(20, 1), *rng.uniform(-70, 70, 2), 24)
        for facade in facades(photo[::2, ::2].copy()):
            assert 0 <= facade.areas.windows <= facade.areas.gross and facade.wall.height > 0
