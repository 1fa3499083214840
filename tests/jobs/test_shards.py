import json

import numpy as np
from PIL import Image

import facade_jax
from tests.cli.test_commands import fails, files, run
from tests.facade.streets import building, under_the_sky


def test_shards_of_a_survey_join_into_the_whole(tmp_path, colour_parser):
    (photos := tmp_path / "photos").mkdir()
    for floors in (2, 3, 4):
        Image.fromarray(under_the_sky(building(floors))).save(photos / f"{floors}.png")
    (photos / "3 cut.jpg").write_bytes(b"\xff\xd8\xff")
    facade_jax.survey(photos, tmp_path / "whole")
    for number in (4, 1, 0, 3):
        assert facade_jax.survey(photos, tmp_path / "shared", shard=(number, 5)).rows is None
    assert not (tmp_path / "shared/facades.csv").exists()
    run("survey", photos, "--out", tmp_path / "shared", "--shard", "2/5")
    assert colour_parser.calls == 2 * 3
    for name in ("facades.csv", "coco.json", "report.html"):
        assert (tmp_path / "shared" / name).read_text() == (tmp_path / "whole" / name).read_text()

    for out, shard in [("one", "0/1"), ("two", "0/2"), ("two", "1/2")]:
        run("predict", *photos.glob("*.png"), "--out", tmp_path / out, "--shard", shard)
    assert files(tmp_path / "one") == files(tmp_path / "two") and colour_parser.calls == 4 * 3


def test_shards_of_an_evaluation_join_their_counts(tmp_path, model_folder):
    (tmp_path / "list.txt").write_text("synthetic_500\nsynthetic_501\nsynthetic_502\n")
    given = {"model": model_folder, "split_file": tmp_path / "list.txt"}
    whole = facade_jax.evaluate("synthetic", **given).as_dict()
    first, last = (
        facade_jax.evaluate("synthetic", **given, out=tmp_path, shard=(n, 2)) for n in (1, 0)
    )
    assert first is None
    assert last.as_dict() == whole == json.loads((tmp_path / "scores.json").read_text())
    assert "give --out" in fails("evaluate", "--dataset=synthetic", "--model=x", "--shard=0/2")


def test_a_batch_is_dealt_out_to_every_local_device(model_folder):
    parser = facade_jax.load(model_folder).parser
    windows = np.random.default_rng(0).integers(256, size=(2, 64, 64, 3), dtype=np.uint8)
    planes = parser._network.planes(windows)
    assert [len(shard.data) for shard in planes.addressable_shards] == [1, 1]
    swapped = parser._network.planes(windows[::-1].copy())
    assert (np.asarray(planes) == np.asarray(swapped)[::-1]).all() and np.ptp(
        np.asarray(planes), axis=0
    ).any()
