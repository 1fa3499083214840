"""Each folder of masks is read twice, as labels and as predictions."""

import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from facade_jax import evaluate
from facade_jax.data.datasets import open_dataset, open_masks
from facade_jax.errors import FacadeError
from facade_jax.files import write_json
from facade_jax.imaging.classes import colour_table
from facade_jax.imaging.masks import decoding as mask_decoding
from facade_jax.imaging.masks.files import write_mask
from facade_jax.imaging.masks.folder import MaskFolder
from facade_jax.vocabulary import IGNORE

TWO = ["wall", "window"]
WALL = np.zeros((40, 60), np.uint8)
WINDOW = WALL.copy()
WINDOW[9:25, 11:33] = 1
PATCH = WALL.copy()
PATCH[30:] = IGNORE
BOTH, WHITE = WINDOW | PATCH, WINDOW * 255
BLACK_RED_GREEN = [(0, 0, 0), (255, 0, 0), (0, 255, 0)]


def indexed(ids, colours):
    image = Image.fromarray(ids)
    image.putpalette(np.array(colours, np.uint8).tobytes())
    return image


def reordered(labels, classes):
    """As an optimiser leaves our mask: with only the colours in use, in another order."""
    used, places = np.unique(labels, return_inverse=True)
    return indexed((len(used) - 1 - places).astype(np.uint8), colour_table(classes)[used[::-1]])


def painted(ids, colours):
    return np.array(colours, np.uint8)[ids]


def save(path, picture, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image = picture if isinstance(picture, Image.Image) else Image.fromarray(picture)
    image.save(path, **options)


@pytest.fixture(params=["labels", "predictions"])
def read(request, tmp_path):
    def read(classes, *masks, suffix=".png", then=None):
        for index, mask in enumerate(masks):
            save(tmp_path / f"images/{index}.jpg", WALL)
            save(tmp_path / f"masks/{index}{suffix}", mask)
        write_json(tmp_path / "masks/classes.json", classes)
        if then:
            then(sorted((tmp_path / "masks").glob("*.png")))
        if request.param == "labels":
            labels = open_dataset("folder", tmp_path).labels
        else:
            labels = MaskFolder(tmp_path / "masks", list(classes)).read_own
        return np.array([labels(str(index)) for index in range(len(masks))])

    return read


def same(found, *expected):
    np.testing.assert_array_equal(found, expected)


BLACK_AND_WHITE = {
    "grey": lambda x: x,
    "1-bit": lambda x: x > 0,
    "RGB": lambda x: np.dstack([x] * 3),
    "opaque RGBA": lambda x: np.dstack([x, x, x, WALL + 255]),
    "16-bit": lambda x: x.astype(np.uint16) * 257,
    "255 in 16 bits": lambda x: x.astype(np.uint16),
    "palette": lambda x: Image.fromarray(x).convert("P"),
    "white first": lambda x: indexed((x == 0).view(np.uint8), [(255, 255, 255), (0, 0, 0)]),
    "white on a layer": lambda x: np.dstack([WALL + 255, x]),
    "black on a layer": lambda x: np.dstack([WALL, WALL, WALL, x]),
    "faint pink on a layer": lambda x: np.dstack([x, WALL, x // 2, x // 3]),
    "soft": lambda x: cv2.GaussianBlur(x, (5, 5), 0),
    "soft palette": lambda x: Image.fromarray(cv2.GaussianBlur(x, (5, 5), 0)).quantize(),
    "soft 16-bit": lambda x: cv2.GaussianBlur(x.astype(np.uint16) * 257, (5, 5), 0),
}


@pytest.mark.parametrize("form", BLACK_AND_WHITE)
def test_black_and_white_in_any_form(read, form):
    found = read(TWO, *map(BLACK_AND_WHITE[form], [WALL, WHITE, WALL + 255]))
    same(found[::2], WALL, WALL + 1)
    assert (found[1] != WINDOW).sum() <= 4 * form.startswith("soft")


@pytest.mark.parametrize("form", ["grey", "RGB"])
def test_black_and_white_in_a_jpeg(read, form):
    masks = map(BLACK_AND_WHITE[form], [WALL, WHITE, WALL + 255])
    same(read(TWO, *masks, suffix=".jpg"), WALL, WINDOW, WALL + 1)


@pytest.mark.parametrize("classes", [TWO, [*TWO, "door"]])
def test_white_is_unlabelled_among_ids(read, classes):
    same(read(classes, PATCH, BOTH, WALL + 255), PATCH, BOTH, WALL + 255)


@pytest.mark.parametrize("mode", ["RGB", "L", "1", "P"])
def test_declared_colours_win_over_black_and_white(read, mode):
    masks = (Image.fromarray(x).convert(mode) for x in (WHITE, WALL))
    same(read({"window": [255, 255, 255], "wall": [0, 0, 0]}, *masks), 1 - WINDOW, WALL + 1)


def test_declared_greys_are_colours(read):
    colours = {"wall": [0, 0, 0], "window": [255, 255, 255], "door": [255, 0, 0], "sky": [1, 1, 1]}
    masks = WINDOW, WINDOW * 2, WINDOW * 3
    same(read(colours, *(painted(x, list(colours.values())) for x in masks)), *masks)


def test_ids_stay_ids_beside_declared_colours(read):
    same(read({"wall": [9, 99, 0], "window": [0, 0, 0]}, WINDOW, WALL), WINDOW, WALL)


def test_a_reordered_palette_goes_by_declared_colours(read):
    colours = [(200, 9, 9), (9, 9, 200)]
    masks = painted(WINDOW, colours), indexed(1 - WINDOW, colours[::-1])
    same(read(dict(zip(TWO, colours, strict=True)), *masks), WINDOW, WINDOW)


@pytest.mark.parametrize("classes", [TWO, ["background", "window"], ["chimney", "dormer", "sky"]])
def test_our_masks_survive_a_reordered_palette(read, classes):
    masks = WINDOW, BOTH, WALL, WALL + 1, WALL + 255
    same(read(classes, *(reordered(x, classes) for x in masks)), *masks)


@pytest.mark.skipif(not shutil.which("optipng"), reason="needs optipng")
@pytest.mark.parametrize("classes", [TWO, ["background", "window"], ["chimney", "dormer", "sky"]])
@pytest.mark.parametrize("form", ["ours", "RGB", "ids"])
def test_masks_survive_optipng(read, classes, form):
    masks = WINDOW, BOTH, PATCH, WALL, WALL + 1, WALL + 255

    def optimise(paths):
        for path, labels in zip(paths, masks, strict=True):
            if form != "ids":
                write_mask(path, labels, classes)
            if form == "RGB":
                Image.open(path).convert("RGB").save(path)
        subprocess.run(["optipng", "-quiet", "-force", *paths], check=True)

    same(read(classes, *masks, then=optimise), *masks)


@pytest.mark.parametrize(
    "colours",
    [
        BLACK_RED_GREEN,
        [(0, 0, 0), (128, 0, 0), (0, 128, 0)],
        [(0, 0, 0), (255, 255, 255), (9, 99, 9)],
        [(0, 0, 0), (100, 100, 100), (200, 200, 200)],
        [(0, 0, 0), (1, 1, 1), (2, 2, 2)],
    ],
)
def test_another_tools_palette_holds_ids(read, colours):
    masks = WINDOW, WINDOW * 2, WALL
    same(read([*TWO, "shop"], *(indexed(x, colours) for x in masks)), *masks)


def test_what_is_transparent_is_unlabelled(read):
    layer = np.dstack([painted(WINDOW | PATCH // 255, [(255, 255, 0), (255, 0, 0)]), 255 - PATCH])
    masks = layer, Image.fromarray(layer).quantize(), np.dstack([WINDOW, 255 - PATCH])
    same(read(TWO, *masks), BOTH, BOTH, BOTH)


@pytest.mark.parametrize(
    ("classes", "masks", "message"),
    [
        ([*TWO, "door"], [WHITE], "shows two classes, not 3"),
        (TWO, [WINDOW * 7], "have id 7"),
        (TWO, [WINDOW * 150 | PATCH], "grey 150 is neither black nor white"),
        (TWO, [WINDOW * np.uint16(300)], "have id 300"),
        (["wall", "shop", "window"], [indexed(WINDOW, BLACK_RED_GREEN)], "either may be meant"),
        (
            TWO,
            [indexed(WINDOW, [(9, 99, 9), (99, 9, 9)]), indexed(WINDOW, [(99, 9, 9), (9, 99, 9)])],
            "is no class's colour",
        ),
    ],
)
def test_what_cannot_be_told_is_named(read, classes, masks, message):
    with pytest.raises(FacadeError, match=message):
        read(classes, *masks)


def test_a_large_folder_is_sampled_and_a_mask_that_disagrees_is_named(tmp_path, monkeypatch):
    write_json(tmp_path / "classes.json", TWO)
    save(tmp_path / "0.png", WHITE)
    for index in range(1, 1000):
        shutil.copy(tmp_path / "0.png", tmp_path / f"{index}.png")
    decoded, decode = [], mask_decoding.decode_mask
    monkeypatch.setattr(mask_decoding, "decode_mask", lambda x: decoded.append(x) or decode(x))
    folder = MaskFolder(tmp_path, TWO)
    assert len(decoded) == 200
    save(tmp_path / "7.png", BOTH)
    with pytest.raises(FacadeError, match=r"7\.png: holds ids, but the other masks are black and"):
        folder.read_own("7")


@pytest.mark.parametrize("as_stored", [True, False])
def test_masks_that_ignore_exif_are_turned_with_their_photos(tmp_path, as_stored):
    """A half turn keeps the shape, so only the other masks tell how that one was drawn."""
    write_json(tmp_path / "classes.json", TWO)
    upright = {}
    for orientation in range(1, 9):
        image = Image.fromarray(WINDOW)
        image.getexif()[0x112] = orientation
        save(tmp_path / f"images/{orientation}.jpg", WHITE, exif=image.getexif())
        labels = upright[str(orientation)] = np.array(ImageOps.exif_transpose(image))
        save(tmp_path / f"masks/{orientation}.png", WINDOW if as_stored else labels)
    dataset = open_dataset("folder", tmp_path)
    for stem, labels in upright.items():
        example = dataset.example(stem)
        same([dataset.labels(stem), example.labels, example.photo[..., 0] > 127], *[labels] * 3)


COLOURS = [(0, 0, 0), (40, 120, 220)]
LABELMAP = "# label:color_rgb:parts:actions\nbackground:0,0,0::\nshop front:40,120,220::\n"
LABEL_COLORS = "\ufeff0 0 0 background\r\n40 120 220 shop front\r\n"
CSV = "Pixel Value, Class\n0, background\n1, shop front"


@pytest.mark.parametrize(
    ("texts", "photo", "mask", "pixels"),
    [
        (
            {"labelmap.txt": LABELMAP, "ImageSets/Segmentation/Validation.txt": "b\n"},
            "JPEGImages/{stem}.jpg",
            "SegmentationClass/{stem}.png",
            painted(WINDOW, COLOURS),
        ),
        (
            {"label_colors.txt": LABEL_COLORS},
            "{part}/{stem}.jpg",
            "{part}annot/{stem}.png",
            painted(WINDOW, COLOURS),
        ),
        (
            {"label_colors.txt": LABEL_COLORS},
            "imgsFine/leftImg8bit/{part}/{stem}_leftImg8bit.png",
            "gtFine/{part}/{stem}_gtFine_labelIds.png",
            WINDOW,
        ),
        (
            {"Train/_classes.csv": CSV, "val/_classes.csv": CSV.replace(", ", ";")},
            "{part}/{stem}.jpg",
            "{part}/{stem}_mask.png",
            WINDOW,
        ),
    ],
    ids=["CVAT's masks", "CVAT's CamVid", "CVAT's Cityscapes", "Roboflow"],
)
def test_an_export_opens_as_it_comes(tmp_path, texts, photo, mask, pixels):
    for part, stem in [("Train", "a"), ("val", "b")]:
        save(tmp_path / photo.format(part=part, stem=stem), WALL)
        save(tmp_path / mask.format(part=part, stem=stem), pixels)
    for name, text in texts.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    dataset = open_dataset("folder", tmp_path)
    assert dataset.classes == ("background", "shop front")
    assert dataset.parts == {"train": ("a",), "val": ("b",)}
    same([dataset.labels("a"), dataset.example("b").labels], WINDOW, WINDOW)
    for folder in (".", "SegmentationClass") if "labelmap.txt" in texts else ():
        same([open_masks(tmp_path / folder, None).read_own("a")], WINDOW)
    if "val/_classes.csv" in texts:
        same([open_masks(tmp_path / "val", None).read_own("b")], WINDOW)


@pytest.mark.parametrize("colours", [[(255, 255, 255), (0, 0, 0)], [(255, 255, 0), (255, 0, 0)]])
def test_unnamed_predictions_have_the_datasets_colours_or_ours(tmp_path, colours):
    write_json(tmp_path / "set/classes.json", {"wall": "#ffffff", "window": "#000000"})
    save(tmp_path / "set/images/a.jpg", WALL)
    save(tmp_path / "set/masks/a.png", 255 - WHITE)
    save(tmp_path / "found/a.png", painted(WINDOW, colours))
    assert evaluate("folder", tmp_path / "set", predictions=tmp_path / "found").mean_iou == 100
    same([open_masks(tmp_path / "found", tmp_path / "set/classes.json").read_own("a")], WINDOW)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("labelmap.txt", "wall:1,2::", "line 1 is 'wall:1,2::'"),
        ("labelmap.txt", "wall:1,2,3::\nwindow:1,2,3::", "the same colour"),
        ("labelmap.txt", "wall:1,2,3::\nwindow:1,2,300::", "line 2"),
        ("label_colors.txt", "0 0 wall", "line 1"),
        ("_classes.csv", "Pixel Value, Class\n0, wall\n2, window", r"values are \[0, 2\]"),
    ],
)
def test_a_faulty_class_list_is_named(tmp_path, name, text, message):
    save(tmp_path / "a.png", WINDOW)
    (tmp_path / name).write_text(text)
    with pytest.raises(FacadeError, match=message):
        MaskFolder(tmp_path, TWO)
