from pathlib import Path

import pytest

from facade_jax import FacadeError, Pose
from facade_jax.jobs.runner.pose_table import read_pose_table

PHOTO = Path("photos/493446309826096.jpg")


def read(tmp_path, text):
    (path := tmp_path / "poses.csv").write_text(text.replace("NAME", PHOTO.stem), encoding="utf-8")
    return read_pose_table(path, {PHOTO: PHOTO.name})[PHOTO]


@pytest.mark.parametrize(
    "text",
    [
        "photo,lat,lon,heading\nNAME.jpg,48.772,-9.174,24.929\nother.jpg,x,y,z\n",
        "\ufeffA walk\r\nFile;Longitude;Latitude;Heading\r\nNAME;-9,174;48,772;24,929°\r\n",
        "id,lat,lon,compass_angle,computed_compass_angle\nNAME,48.772,-9.174,24.929,nan\n",
        "ID,compass_angle,id,is_pano,geometry\n0,24.929,NAME,False,POINT (-9.174 48.772)\n",
        "id,geometry.coordinates,computed_geometry.coordinates,compass_angle,computed_compass_angle"
        '\nNAME,"[1, 2]","[-9.174, 48.772]",3,24.929\n',
        "id,computed_geometry,computed_compass_angle\n"
        "NAME,\"{'type': 'Point', 'coordinates': [-9.174, 48.772]}\",24.929\n",
    ],
)
def test_each_way_to_write_a_pose(tmp_path, text):
    assert read(tmp_path, text) == Pose(48.772, -9.174, 24.929)


def test_what_is_left_to_exif_and_what_tells_the_lens(tmp_path):
    assert read(tmp_path, "photo,heading\nNAME,10") == Pose(heading=10)
    assert read(tmp_path, "photo,lat,lon,heading\nNAME,1,2,") == Pose(1, 2)
    header = "id,lat,lon,camera_type,camera_parameters\nNAME,1,2,"
    assert read(tmp_path, header + "spherical,").field_of_view == 360
    assert read(tmp_path, header + 'perspective,"[0.5, 0, 0]"').field_of_view == pytest.approx(90)


def test_a_fisheye_is_named(tmp_path, caplog):
    read(tmp_path, "id,lat,lon,camera_type\nNAME,1,2,fisheye\nother,1,2,fisheye")
    assert f"flatten or leave out {PHOTO.stem}\n" in caplog.text


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("photo,x,y,heading\nNAME,1,2,3", "expected a header with photo, lat, lon and heading"),
        ("photo,lat,lon\nNAME,5400000,510000", "line 2: .* is not a latitude and longitude"),
        ("photo,lat,lon,heading\nNAME,1,2,north", "line 2: 'north' is not a number"),
        ("photo,lat,lon,heading\nNAME,48,7,9,1,20", "more cells than the header"),
        ("photo,lat,lon\nNAME,1,2\nNAME,1,3", "line 3: .* already has other numbers"),
        ("photo,lat,lon\nother,1,2", "none of the photos"),
    ],
)
def test_a_fault_is_named(tmp_path, text, fault):
    with pytest.raises(FacadeError, match=fault):
        read(tmp_path, text)
