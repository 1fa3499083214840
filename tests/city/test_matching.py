import dataclasses
import math

import numpy as np
import pytest
import shapely

from facade_jax.city.choice import choose_views
from facade_jax.city.footprints import footprints_of
from facade_jax.city.horizon import Horizon
from facade_jax.city.levelling import Lines
from facade_jax.city.looking import Streets
from facade_jax.city.outlines import Outlines
from facade_jax.city.poses import Pose, Station
from facade_jax.data.synthesis import CLASSES
from facade_jax.data.synthesis.district import House, Town
from facade_jax.data.synthesis.street_view import render_street_view
from facade_jax.imaging.photo import Photo
from facade_jax.imaging.projections import Pyramid, Sphere, wrapped
from tests.city.streets import front, in_colours, panorama, street


def streets_of(*boxes):
    """In metres from a point on the middle meridian of a UTM zone."""
    shapes = shapely.box(*(np.array(boxes) + (500_000, 5_000_000) * 2).T)
    return Streets(footprints_of(Outlines(list("abcdef"[: len(boxes)]), shapes, "EPSG:32632")))


def seen_from(streets, *cameras, views=3, across=360):
    """For each camera at x, y and a heading, the buildings and azimuths of its walls."""
    footprints = streets.footprints
    places = footprints.placement.to_frame(np.array(cameras)[:, :2] + (500_000, 5_000_000))
    angles = np.radians([(x[2], across) for x in cameras])
    stations = [Station(place, *own) for place, own in zip(places, angles, strict=True)]
    names = [footprints.ids[x] for x in footprints.walls.buildings]
    return [
        {(names[x], round(footprints.azimuths[x]) % 360) for x in walls}
        for walls in choose_views(streets.sightlines, stations, views)
    ]


def test_a_camera_sees_the_free_walls_that_face_it_and_that_nothing_hides():
    streets = streets_of(
        (-10, 10, 0, 20), (0, 10, 10, 20), (-5, 25, 5, 35), (15, -5, 25, 5), (-5, -90, 5, -80)
    )
    assert seen_from(streets, (0, 0, 0)) == [{("a", 180), ("b", 180), ("d", 270)}]
    assert seen_from(streets, (0, 0, 90), across=60) == [{("d", 270)}]


def test_a_pose_within_a_house_is_put_before_its_nearest_wall():
    streets = streets_of((-10, 10, 10, 20), (-10, -20, 10, -5), (-10, 30, 10, 40))
    assert seen_from(streets, (0, 11, 0)) == [{("a", 180), ("b", 0)}]


def test_the_best_views_are_frontal_and_apart_and_a_long_wall_gets_more():
    cameras = [(x, 0, 0) for x in range(-60, 61, 2)]

    def chosen(length, views):
        found = seen_from(streets_of((-length / 2, 10, length / 2, 20)), *cameras, views=views)
        return [x for (x, _, _), own in zip(cameras, found, strict=True) if ("a", 180) in own]

    assert chosen(12, 1) == [0]
    assert len(three := chosen(12, 3)) == 3 and min(np.diff(three)) >= 4 and max(three) <= 10
    assert 3 <= len(long := chosen(120, 1)) <= 5 and np.ptp(long) > 60


def test_a_house_to_the_north_is_on_the_left_of_a_camera_that_faces_east():
    house = House("a", np.array([(-5, 10), (5, 10), (5, 20), (-5, 20)]), 9.0, [front(3, 3)] * 4)
    stop, rng = np.array([0, 0, 90]), np.random.default_rng(0)
    view = render_street_view(Town([house], [], stop), stop, 2, 400, rng)
    assert np.flatnonzero(view.labels[99] != CLASSES.index("sky")).mean() == pytest.approx(99.5)
    assert Sphere((200, 400)).pixels(-1, 0, 0) == pytest.approx((100, 100))


@pytest.mark.parametrize("number", range(3))
def test_a_rough_pose_is_corrected(number):
    district = street()
    true, rough = district.true_station(number), district.poses[number]
    rough = rough._replace(heading=true.pose(district.footprints.frame).heading + 6 * number - 7)
    shot = Streets(district.footprints).locate(Photo(panorama(number)), rough)
    assert math.dist(Station.of(rough, district.footprints.frame, 0).place, true.place) > 0.8
    assert math.dist(shot.fix.station.place, true.place) < 0.3 and not shot.doubts
    assert abs(wrapped(shot.fix.station.bearing - true.bearing)) < math.radians(0.4)


def test_an_ordinary_photo_is_levelled_and_turned():
    town = street().town
    town = town._replace(stops=town.stops + np.array([0, 0, 40]))
    district = dataclasses.replace(street(), town=town, field_of_view=85, width=2560)
    true = district.true_station(0)
    rough = true.pose(district.footprints.frame)
    rough = rough._replace(heading=rough.heading - 8, field_of_view=85)
    fix = Streets(district.footprints).locate(Photo(in_colours(district.view(0))), rough).fix
    assert abs(wrapped(fix.station.bearing - true.bearing)) < math.radians(1.5)
    assert math.degrees(math.asin(fix.rotation[2, 1])) == pytest.approx(18, abs=5)


def test_a_photo_without_lines_keeps_its_pose_and_says_so():
    district = street()
    pose = Pose(*district.poses[0][:3])
    shot = Streets(district.footprints).locate(Photo(np.zeros((90, 120, 3), np.uint8)), pose)
    assert shot.doubts == ("rough_pose", "assumed_lens")
    assert shot.fix.station.pose(district.footprints.frame)[:3] == pytest.approx(pose[:3], abs=0.01)


def test_a_panorama_is_known_with_an_edge_on_its_seam_and_a_doubt_is_named(caplog):
    streets, pose, photo = Streets(street().footprints), street().poses[0], panorama(0).copy()
    photo[300:380, :20] = 0
    assert streets.locate(Photo(photo), pose).pyramid.projection.is_round and not caplog.text
    photo[:, :20] = 0
    assert not streets.locate(Photo(photo), pose).pyramid.projection.is_round
    assert "give it a fov of 360" in caplog.text


def test_the_sky_goes_on_below_a_wire():
    photo = np.full((900, 1800, 3), (120, 170, 250), np.uint8)
    photo[350:], photo[200] = (150, 90, 60), 30
    horizon = Horizon.of(
        Pyramid(photo, Sphere((900, 1800))), np.eye(3), Lines.between(np.zeros((0, 2, 3)))
    )
    assert np.degrees(horizon.skyline) == pytest.approx(20, abs=3)
