"""One set of random rectangles, written in each format of labels, reads back the same."""

import json
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as run_lengths

from facade_jax import FacadeError, check_dataset, load_config
from facade_jax.data.datasets import open_dataset
from facade_jax.data.synthesis import render_facade
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.pictures import coloured
from facade_jax.training.experiment import Experiment
from tests.cli.test_commands import fails, run

CLASSES = ("background", "brick", "glazing")
FORMATS = ("masks", "colours", "labelme", "coco", "yolo", "cityscapes")


def scene(seed):
    """A size, and some windows and then their wall, as (label, left, top, right, bottom)."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(30, 70, 2).tolist()
    corners = rng.integers(4, (width - 12, height - 12), (rng.integers(1, 6), 2))
    windows = np.c_[np.full(len(corners), 2), corners, corners + rng.integers(1, 9, corners.shape)]
    return (height, width), [*windows.tolist(), [1, 2, 3, width - 1, height]]


def labels_of(size, boxes):
    labels = np.zeros(size, np.uint8)
    for label, left, top, right, bottom in reversed(boxes):
        labels[top:bottom, left:right] = label
    return labels


def coco_shape(number, size, box):
    _, left, top, right, bottom = box
    mask = np.asfortranarray(labels_of(size, [box]) > 0, np.uint8)
    runs = np.diff(np.flatnonzero(np.diff(mask.ravel("F"), prepend=0, append=2)), prepend=0)
    return [
        {"segmentation": [[left, top, right, top, right, bottom, left, bottom], [1, 1, 2, 2]]},
        {"segmentation": {"size": size, "counts": run_lengths.encode(mask)["counts"].decode()}},
        {"segmentation": {"size": size, "counts": runs.tolist()}},
        {"segmentation": [], "bbox": [left, top, right - left, bottom - top]},
    ][number % 4]


def write(root, kind, seeds=range(8)):
    """Every fourth photo is for validation."""

    def place(path):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        return root / path

    coco = {part: {"images": [], "annotations": []} for part in ("train", "val")}
    for seed in seeds:
        (size, boxes), part = scene(seed), "train" if seed % 4 else "val"
        labels, photo = labels_of(size, boxes), f"{part}/images/é {seed}.JPG"
        if kind == "masks":
            write_mask(place(f"{part}/masks/é {seed}.png"), labels, CLASSES)
        elif kind == "colours":
            Image.fromarray(coloured(labels, CLASSES)).save(place(f"{part}/masks/é {seed}.png"))
        elif kind == "cityscapes":
            photo = f"leftImg8bit/{part}/bern/é {seed}_leftImg8bit.png"
            Image.fromarray(labels).save(place(f"gtFine/{part}/bern/é {seed}_gtFine_labelIds.png"))
        elif kind == "labelme":
            shapes = [
                {"label": CLASSES[n].title(), "points": [[r, t], [x, b]], "shape_type": "rectangle"}
                for n, x, t, r, b in boxes
            ]
            place(f"{part}/images/é {seed}.json").write_text(json.dumps({"shapes": shapes}))
        elif kind == "yolo":
            rings = [
                (n - 1, np.divide([x, t, r, t, r, b, x, b], size[::-1] * 4))
                for n, x, t, r, b in boxes
            ]
            lines = [" ".join(map(str, [n, *ring])) for n, ring in rings]
            place(f"{part}/labels/é {seed}.txt").write_text("\r\n".join(lines))
        else:
            image = {"id": seed, "file_name": f"C:\\data\\é {seed}.JPG"}
            coco[part]["images"].append(image | {"height": size[0], "width": size[1]})
            coco[part]["annotations"] += [
                {"image_id": seed, "category_id": 7 * box[0]} | coco_shape(seed + n, size, box)
                for n, box in enumerate(boxes)
            ]
        noise = np.random.default_rng(seed).integers(256, size=(*size, 3), dtype=np.uint8)
        Image.fromarray(noise).save(place(photo))
    if kind == "yolo":
        place("data.yaml").write_text(
            "train: train/images\nval: val/images\nnames: [brick, glazing]"
        )
    elif kind == "coco":
        categories = [{"id": 7 * n, "name": x} for n, x in enumerate(["project", *CLASSES[1:]])]
        for part, fields in coco.items():
            text = json.dumps(fields | {"categories": categories})
            place(f"annotations/instances_{part}2017.json").write_text(text, "utf-8-sig")
    elif kind != "labelme":
        place("classes.json").write_text(json.dumps(CLASSES))
    return root


@pytest.mark.parametrize("kind", FORMATS)
def test_each_format_reads_back(tmp_path, kind):
    dataset = open_dataset("folder", write(tmp_path, kind))
    assert sorted(dataset.classes) == list(CLASSES)
    assert sorted(map(len, dataset.parts.values())) == [2, 6]
    for seed in range(8):
        names = np.take(dataset.classes, dataset.labels(f"é {seed}"))
        assert (names == np.take(CLASSES, labels_of(*scene(seed)))).all()


@pytest.mark.parametrize(
    ("model", "kind"),
    list(zip(("detail", "segmenter", "rpcnet", "unet", "fcn", "pspnet"), FORMATS, strict=True)),
)
def test_one_config_takes_any_model_and_any_format(tmp_path, model, kind):
    fields = {"data.root": write(tmp_path, kind), "pretrained": "", "data.occluder_probability": 0}
    experiment = Experiment(load_config(f"fine_tune:{model}", fields))
    assert sorted(experiment.model.classes) == list(CLASSES) and len(experiment.split.test) == 2
    assert len(np.unique(experiment.loader.batch(0).labels)) >= 3


@pytest.mark.parametrize("kind", ["labelme", "coco", "yolo"])
def test_an_open_dataset_keeps_no_shapes(tmp_path, kind, monkeypatch):
    def kept(boxes):
        shapes = [[2, 4, 4, 9, 9]] * boxes
        monkeypatch.setitem(globals(), "scene", lambda _: ((30, 30), shapes))
        root = write(tmp_path / str(boxes), kind)
        tracemalloc.start()
        dataset = open_dataset("folder", root)
        size = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        return size / len(dataset)

    assert kept(1) + 20_000 > kept(200)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"category_id": 7', '"category_id": 8', "category 8 is not listed"),
        ('"id": 2,', '"id": 1,', "several images have the id 1"),
        ('"image_id": 2,', '"image_id": 22,', "image 22 is annotated, but not listed"),
        ('"counts": [', '"counts": [99999, ', "not valid COCO"),
        ('"size": [', '"size": [1', "a mask's size is"),
        ('"height": ', '"height": 1', "but its photo"),
        ("1.JPG", "9.JPG", "no photo for"),
        ("2.JPG", "1.JPG", "already listed"),
        ('"annotations": [', '"annotations": [[', "not valid COCO"),
    ],
)
def test_a_bad_coco_file_is_named(tmp_path, old, new, message):
    file = write(tmp_path, "coco") / "annotations/instances_train2017.json"
    file.write_text(file.read_text("utf-8-sig").replace(old, new))
    with pytest.raises(FacadeError, match=message):
        dataset = open_dataset("folder", tmp_path)
        list(map(dataset.labels, dataset.stems))


def test_masks_may_have_colours_of_their_own(tmp_path):
    colours = np.array([(250, 250, 250), (0, 0, 0), (9, 200, 77)], np.uint8)
    for mask in write(tmp_path, "masks").rglob("masks/*.png"):
        Image.fromarray(colours[np.asarray(Image.open(mask))]).save(mask)
    named = {"background": "#FAFAFA", "brick": [0, 0, 0], "glazing": [9, 200, 77]}
    (tmp_path / "classes.json").write_text(json.dumps(named))
    assert (open_dataset("folder", tmp_path).labels("é 1") == labels_of(*scene(1))).all()


def test_ids_that_may_start_at_one_are_refused(tmp_path):
    for mask in write(tmp_path, "masks").rglob("masks/*.png"):
        Image.fromarray(np.asarray(Image.open(mask)).clip(1)).save(mask)
    open_dataset("folder", tmp_path)
    (tmp_path / "classes.json").write_text('["brick", "glazing", "door"]')
    with pytest.raises(FacadeError, match="either ids start at 1 or 'brick' never occurs"):
        open_dataset("folder", tmp_path)


def test_the_check_lists_every_fault_and_training_stops_at_the_first(tmp_path, capsys):
    root = write(tmp_path / "set", "colours")
    run("data", "check", "--data", root, "--out", tmp_path, "--json")
    report = json.loads(capsys.readouterr().out)
    pixels = np.concatenate([labels_of(*scene(seed)).ravel() for seed in range(8)])
    assert report["class_shares"]["glazing"] == pytest.approx(100 * np.mean(pixels == 2), abs=1e-3)
    assert report["pairs"] == {"train": 6, "val": 2} and (tmp_path / "contact_sheet.jpg").exists()

    facade = Image.fromarray(render_facade(0).photo)
    for name in ("train/images/é 7.JPG", "val/images/é 4.JPG"):
        facade.resize(Image.open(root / name).size).save(root / name, quality=95)
    Image.new("RGB", scene(1)[0][::-1], (9, 200, 77)).save(root / "train/masks/é 1.png")
    with pytest.raises(FacadeError, match=r"é 1.png: the colour \(9, 200, 77\)"):
        Experiment(load_config("fine_tune", {"data.root": root, "pretrained": ""}))
    Image.new("RGB", (5, 5)).save(root / "train/masks/é 2.png")
    (root / "train/masks/é 3.png").unlink()
    (root / "train/images/é 5.JPG").unlink()
    report = check_dataset("folder", root)
    for fault in ("(9, 200, 77) of", "2.png is 5x5", "no labels for", "no photo for"):
        assert sum(fault in x for x in report.faults) == 1
    assert report.duplicates == ["é 7 of train looks the same as é 4 of val"]
    assert "5 problems" in fails("data", "check", "--data", root, "--out", tmp_path)


def test_training_names_a_test_photo_that_it_will_see(tmp_path, caplog):
    root = write(tmp_path, "labelme")
    shutil.copy(root / "train/images/é 1.JPG", root / "val/images/é 0.JPG")
    Experiment(load_config("fine_tune", {"data.root": root, "pretrained": ""}))
    assert "Not a test score" in caplog.text
