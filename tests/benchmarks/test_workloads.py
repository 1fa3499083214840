"""What is timed still runs on today's library, at sizes that measure nothing."""

import pytest

from benchmarks.peers import cases, ours
from benchmarks.peers.agreement import TOLERANCES, difference
from benchmarks.speed.workloads import applications, default_model
from facade_jax import profiling
from facade_jax.pipeline.building import FORMATS

pytestmark = pytest.mark.slow(on="3.14")
SMALL = (320, 320)


@pytest.mark.parametrize("name", ["segmenter_b16_448_b2", "rtfp_2560x1440_equal_stride"])
def test_our_side_agrees_with_pytorch(name, tmp_path):
    pytest.importorskip("torch")
    from benchmarks.peers import materials, pytorch

    materials.write(case := cases.shrunk(cases.CASES[name]), tmp_path)
    works = (
        ours.build(case, tmp_path, "cpu", "float32", {}),
        pytorch.build(case, tmp_path, "cpu", half=False),
    )
    assert difference(*(work.read(work.run()) for work in works)) < TOLERANCES[case.task]


def test_the_applications_write_their_files(tmp_path, monkeypatch):
    monkeypatch.setattr(applications, "SIZES", {"1_megapixel": SMALL})
    monkeypatch.setattr(applications, "PHOTOS", 1)
    rows = applications.inpaint(tmp_path, None) + applications.reconstruct(tmp_path, None)

    tasks = "inpaint", "reconstruct", "inpaint_and_reconstruct"
    assert [row["case"] for row in rows] == [f"{task}_1_megapixel" for task in tasks]
    assert (tmp_path / "inpaint" / "painted.png").exists()
    assert all((tmp_path / task / f"model{x}").exists() for task in tasks[1:] for x in FORMATS)


def test_a_survey_is_timed_by_stage(tmp_path, monkeypatch):
    for name, value in {"SIZES": [SMALL], "SCENES": 1, "COUNT": 4}.items():
        monkeypatch.setattr(default_model, name, value)
    monkeypatch.setattr(profiling, "_trace", None)  # So that it is put back.
    (row,) = default_model.survey_200(tmp_path, None)

    assert len(list((tmp_path / "survey" / "results").rglob("*.layout.json"))) == 4
    assert 0 < row["figures"]["% revise"] < row["figures"]["% in all outside the model"] < 100
