"""Datasets as labelling tools export them: no photo, shape or declared split is lost."""

import base64
import io
import json
import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from facade_jax import FacadeError, check_dataset
from facade_jax.data.datasets import open_dataset
from facade_jax.data.splits import split_dataset

WALL, WINDOW = [0, 0, 20, 0, 20, 10, 0, 10], [4, 2, 10, 2, 10, 6, 4, 6]
YOLO = "0 .5 .5 1 1\n1 .35 .4 .3 .4\n"
NAMES = "names: [wall, window]\n"


def write(root, files):
    """Text and JSON as given. None is a photo of 20x10, and a number is its EXIF orientation."""
    for name, content in files.items():
        (path := root / name).parent.mkdir(parents=True, exist_ok=True)
        if content is None or isinstance(content, int):
            exif = Image.Exif()
            exif[274] = content or 1
            Image.new("RGB", (10, 20) if content == 6 else (20, 10)).save(path, exif=exif)
        elif isinstance(content, np.ndarray):
            Image.fromarray(content).save(path)
        else:
            path.write_text(content if isinstance(content, str) else json.dumps(content))
    return root


def opened(root, files):
    return open_dataset("folder", write(root, files))


def polygon(label, numbers, kind="polygon"):
    return {"label": label, "points": np.reshape(numbers, (-1, 2)).tolist(), "shape_type": kind}


def labelme(*shapes, **fields):
    return {"shapes": [polygon("wall", WALL), *(shapes or [polygon("window", WINDOW)])]} | fields


def coco(*names, window=None, size=(20, 10)):
    own = {1: {"segmentation": [WALL]}, 2: window or {"segmentation": [WINDOW]}}
    return {
        "images": [
            {"id": n, "file_name": name, "width": size[0], "height": size[1]}
            for n, name in enumerate(names)
        ],
        "annotations": [
            {"image_id": n, "category_id": category} | shape
            for n in range(len(names))
            for category, shape in own.items()
        ],
        "categories": [{"id": 1, "name": "wall"}, {"id": 2, "name": "window"}],
    }


def labelled(kind, photos, spellings=None):
    """The files of a dataset whose labels call the photos by `spellings`."""
    names = spellings or photos
    files = {f"images/{name}.jpg": None for name in photos}
    if kind == "coco":
        return files | {"result.json": coco(*(f"{name}.jpg" for name in names))}
    mask = np.zeros((10, 20), np.uint8)
    mask[2:6, 4:10] = 1
    pattern, content, others = {
        "yolo": ("labels/{}.txt", YOLO, {"classes.txt": "wall\nwindow"}),
        "labelme": ("images/{}.json", labelme(), {}),
        "masks": ("masks/{}.png", mask, {"classes.json": ["wall", "window"]}),
    }[kind]
    return files | others | {pattern.format(name): content for name in names}


def window_of(dataset, stem):
    """The box that it fills."""
    rows, columns = np.nonzero(dataset.labels(stem) == dataset.classes.index("window"))
    assert len(rows) == (np.ptp(rows) + 1) * (np.ptp(columns) + 1)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


def parts(dataset):
    return {part.removesuffix("id"): " ".join(stems) for part, stems in dataset.parts.items()}


KINDS = pytest.mark.parametrize("kind", ["coco", "yolo", "labelme", "masks"])


@KINDS
@pytest.mark.parametrize(
    "spelling",
    ["fa%C3%A7ade%201", "fac\u0327ade 1", "FAÇADE 1", "façade_1", "0a1b2c3d-façade_1"],
)
def test_names_are_paired_however_they_are_spelt(tmp_path, kind, spelling):
    dataset = opened(tmp_path, labelled(kind, ["façade 1"], [spelling]))
    assert dataset.stems == ("façade 1",) and window_of(dataset, "façade 1") == (4, 2, 10, 6)


@KINDS
def test_names_that_are_spelt_alike_stay_apart(tmp_path, kind):
    assert opened(tmp_path, labelled(kind, ["a b", "a_b"])).stems == ("a b", "a_b")


@KINDS
@pytest.mark.parametrize("folder", ["", "ImageSets/Segmentation/"])
def test_lists_of_photos_are_the_split(tmp_path, kind, folder, caplog):
    lists = {"train.txt": "a\r\nb\r\n", "Validation.txt": "C:\\x\\c.JPG", "test.txt": "b"}
    dataset = opened(tmp_path, labelled(kind, "abcd") | {folder + x: y for x, y in lists.items()})
    assert parts(dataset) == {"train": "a", "val": "c", "test": "b"}
    assert "in no list of the split: d" in caplog.text
    with pytest.raises(FacadeError, match=r"test\.txt: no photo for gone"):
        opened(tmp_path, {folder + "test.txt": "gone"})


@KINDS
def test_a_list_of_test_photos_leaves_the_rest_to_train(tmp_path, kind):
    dataset = opened(tmp_path, labelled(kind, "abc") | {"test.txt": "b"})
    assert parts(dataset) == {"train": "a c", "test": "b"}


@KINDS
def test_folders_are_the_split(tmp_path, kind):
    dataset = opened(tmp_path, labelled(kind, ["training/a", "testing/b"]))
    assert parts(dataset) == {"train": "a", "test": "b"}


@pytest.mark.parametrize("train", ["train.txt", "images/train"])
def test_yolo_obeys_its_lists(tmp_path, train, caplog):
    files = labelled("yolo", ["train/a", "train/b", "train/street/a", "val/c", "val/d"]) | {
        "data.yaml": f"{NAMES}train: {train}\nValidation: val.txt\ntest: test.txt",
        "train.txt": "./images/train/a.jpg\n/home/x/images/train/street/a.jpg",
        "val.txt": "data/images/val/c.jpg",
        "test.txt": "images\\train\\b.jpg",
    }
    assert parts(opened(tmp_path, files)) == {"train": "a street/a", "val": "c", "test": "b"}
    assert "d.jpg" in caplog.text


def test_cvats_yolo_export(tmp_path):
    files = {
        "obj.data": "classes = 2\nTrain = data/Train.txt\nTest = data/Test.txt\n"
        "names = data/obj.names\nbackup = backup/",
        "obj.names": "wall\nwindow",
    }
    for part in ("Train", "Test"):
        stem = f"obj_{part}_data/a"
        files |= {f"{part}.txt": f"data/{stem}.jpg", f"{stem}.jpg": None, f"{stem}.txt": YOLO}
    dataset = opened(tmp_path, files)
    assert parts(dataset) == {"train": "a", "test": "test/a"}
    assert window_of(dataset, "a") == (4, 2, 10, 6)


def test_a_yolo_photo_without_labels_is_background_unless_all_are(tmp_path, caplog):
    dataset = opened(tmp_path, labelled("yolo", "ab", "a"))
    assert (dataset.labels("b") == 2).all() and "b.jpg" in caplog.text
    (tmp_path / "labels/a.txt").unlink()
    with pytest.raises(FacadeError, match="no labels for"):
        open_dataset("folder", tmp_path)


@pytest.mark.parametrize(
    "text", [YOLO.replace("\n", " 0.91\n"), YOLO.replace(".", "0,"), YOLO.replace(" ", ", ")]
)
def test_yolo_lines_as_programs_write_them(tmp_path, text):
    dataset = opened(tmp_path, labelled("yolo", "a") | {"labels/a.txt": text})
    assert window_of(dataset, "a") == (4, 2, 10, 6)


@pytest.mark.parametrize(
    "files",
    [
        {"classes.txt": "wall", "a.txt": "0 0 5 0 5 0 25 0 25"},
        {"a.json": labelme({"label": "x", "points": [[4, 5, 2], [9, 2], [9, 6]]})},
        {"x.json": coco("a.jpg", window={"segmentation": [[4, 5, *WINDOW[1:]]]})},
        {"x.json": coco("a.jpg", window={"segmentation": [WINDOW], "bbox": [4, 5, 2, 5, 6, 4]})},
    ],
)
def test_a_number_cut_in_two_is_refused(tmp_path, files):
    with pytest.raises(FacadeError, match="decimal comma"):
        opened(tmp_path, files | {"a.jpg": None})


@pytest.mark.parametrize(
    ("fields", "box"),
    [
        ({"segmentation": [[]]}, (4, 2, 10, 6)),
        ({"segmentation": [[4, 2, 10, 6]]}, (4, 2, 10, 6)),
        ({"segmentation": {"counts": [], "size": [10, 20]}}, (4, 2, 10, 6)),
        ({"attributes": {"rotation": 90.0}}, (5, 1, 9, 7)),
    ],
)
def test_a_coco_box_stands_in_for_an_empty_outline(tmp_path, fields, box):
    files = {"a.jpg": None, "x.json": coco("a.jpg", window={"bbox": [4, 2, 6, 4]} | fields)}
    assert window_of(opened(tmp_path, files), "a") == box


def test_a_box_turns_clockwise(tmp_path):
    window = {"bbox": [4, 4, 12, 2], "attributes": {"rotation": 45}}
    labels = opened(tmp_path, {"a.jpg": None, "x.json": coco("a.jpg", window=window)}).labels("a")
    assert (labels[7, 12], labels[2, 12]) == (1, 0)


@pytest.mark.parametrize(
    "files",
    [
        {"x.json": coco("a.jpg", "a.png")},
        {"a.json": labelme(imagePath="a.jpg"), "a.png.json": labelme(imagePath="a.png")},
    ],
)
def test_two_photos_may_share_a_stem(tmp_path, files, caplog):
    dataset = opened(tmp_path, files | dict.fromkeys(["a.jpg", "a.png", "new.jpg"]))
    assert sorted(dataset.photo_files[x].name for x in dataset.stems) == ["a.jpg", "a.png"]
    assert "new.jpg" in caplog.text


def test_a_window_survives_in_a_loggia_but_not_behind_a_railing(tmp_path):
    def window(name, top):
        shapes = polygon("window", WINDOW), polygon(name, [2, top, 12, 9], "rectangle")
        return opened(tmp_path, {"a.jpg": None, "a.json": labelme(*shapes)})

    assert window_of(window("balcony", 1), "a") == (4, 2, 10, 6)
    assert window_of(window("balcony", 4), "a") == (4, 2, 10, 4)
    behind = window("balcony-fence", 1)
    assert behind.classes.index("window") not in behind.labels("a")


@pytest.mark.parametrize(
    ("left", "box"), [(4, (5, 2, 10, 6)), (-3, (0, 2, 3, 6)), (17, (18, 2, 20, 6))]
)
def test_labelmes_bitmaps_are_painted(tmp_path, left, box):
    bitmap, file = np.ones((4, 6), bool), io.BytesIO()
    bitmap[:, 0] = False
    Image.fromarray(bitmap).save(file, "PNG")
    shape = polygon("window", [left, 2, left + 5, 5], "mask")
    shape["mask"] = base64.b64encode(file.getvalue()).decode()
    assert window_of(opened(tmp_path, {"a.jpg": None, "a.json": labelme(shape)}), "a") == box


@pytest.mark.parametrize("photo", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("kind", ["coco", "labelme"])
def test_shapes_lie_on_the_upright_photo(tmp_path, kind, photo):
    def sized(width, height):
        document = labelme(imageWidth=width, imageHeight=height)
        document = coco(photo, size=(width, height)) if kind == "coco" else document
        return opened(tmp_path, {photo: 6, "a.json": document})

    assert window_of(sized(20, 10), "a") == (4, 2, 10, 6)
    with pytest.raises(FacadeError, match="EXIF"):
        sized(10, 20)


def test_the_check_shows_the_cause_when_every_file_is_faulty(tmp_path):
    write(tmp_path, {"a.jpg": None, "a.json": labelme(polygon("x", WINDOW, "cuboid"))})
    (fault,) = check_dataset("folder", tmp_path).faults
    assert "'cuboid' cannot be read" in fault
    write(tmp_path, {"held.txt": "a"})
    assert fault in str(check_dataset("folder", tmp_path, split_file=tmp_path / "held.txt"))


@pytest.mark.parametrize(
    ("names", "split"),
    [
        ("a north/a test/a train/a", {"train": "a north/a test/a train/a"}),
        ("images/a photos/a", {"train": "images/a photos/a"}),
        ("test/a", {"train": "a"}),
        ("train/a test/b", {"train": "a", "test": "b"}),
    ],
)
def test_a_surveys_labelme_files_mirror_any_subfolders(tmp_path, names, split):
    for name in names.split():
        way = os.path.relpath(f"p/{name}.jpg", Path("labelme", name).parent)
        write(tmp_path, {f"p/{name}.jpg": None, f"labelme/{name}.json": labelme(imagePath=way)})
    dataset = open_dataset("folder", tmp_path / "labelme")
    assert parts(dataset) == split
    assert len({path.resolve() for path in dataset.photo_files.values()}) == len(names.split())


def test_a_flat_labelme_file_stays_with_its_photo(tmp_path):
    files = {"a.jpg": None, "north/a.jpg": None, "a.json": labelme(imagePath="north/a.jpg")}
    assert opened(tmp_path, files).photo_files["a"] == tmp_path / "north/a.jpg"
    with pytest.raises(FacadeError, match="both label"):
        opened(tmp_path, {"north/a.json": labelme()})


def test_a_split_file_tells_photos_of_one_name_apart(tmp_path):
    files = labelled("yolo", ["train/1", "val/1"]) | {"held.txt": "images/val/1.jpg"}
    assert split_dataset(opened(tmp_path, files), tmp_path / "held.txt").test.stems == ("valid/1",)


@pytest.mark.parametrize("kind", ["coco", "labelme"])
def test_opening_reads_a_file_once(tmp_path, kind):
    def bytes_read():
        return int(Path("/proc/self/io").read_text().split()[1])

    if not Path("/proc/self/io").exists():
        pytest.skip("it reads Linux's accounts")
    document = (coco("a.jpg") if kind == "coco" else labelme()) | {"note": "x" * 4_000_000}
    opened(tmp_path, {"a.jpg": None, "a.json": document})
    before = bytes_read()
    open_dataset("folder", tmp_path)
    assert bytes_read() - before < 6_000_000


@KINDS
def test_a_damaged_json_file_is_one_fault(tmp_path, kind):
    report = check_dataset("folder", write(tmp_path, labelled(kind, "a") | {"images/b.json": ""}))
    (fault,) = report.faults
    assert "b.json: not valid JSON" in fault and report.pairs == {"train": 1}


def test_cvats_mask_export_names_a_listed_photo_without_a_mask(tmp_path, caplog):
    files = {
        name.replace("images", "JPEGImages").replace("masks", "SegmentationClass"): content
        for name, content in labelled("masks", "abc", "ab").items()
    }
    lists = {"ImageSets/Segmentation/Train.txt": "a\nc", "ImageSets/Segmentation/Test.txt": "b"}
    assert parts(opened(tmp_path, files | lists)) == {"train": "a", "test": "b"}
    assert "in Train.txt but with no sound labels: c" in caplog.text


@pytest.mark.parametrize("folders", [("JPEGImages", "SegmentationClass"), ("Test", "Testannot")])
def test_exported_masks_are_paired_however_they_are_spelt(tmp_path, folders):
    files = {
        name.replace("images", folders[0]).replace("masks", folders[1]): content
        for name, content in labelled("masks", ["façade 1"], ["FAC\u0327ADE_1"]).items()
    }
    dataset = opened(tmp_path, files)
    assert parts(dataset) == {"test" if "Test" in folders else "train": "façade 1"}
    assert window_of(dataset, "façade 1") == (4, 2, 10, 6)
