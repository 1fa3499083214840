import json
import shutil
import zipfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from facade_jax import FacadeError
from facade_jax.cli.label import run
from facade_jax.cli.main import build_parser
from facade_jax.data.datasets import open_dataset
from facade_jax.data.datasets.model_labelled import Masks
from facade_jax.data.example import HIDDEN, VISIBLE
from facade_jax.data.knowledge import BEHIND, CLASSES, HIDDEN_BUILDING, UNKNOWN, bits_of, seen
from facade_jax.inference.passes import Passes
from facade_jax.labelling import clusters, later_rounds, probe, soft_round, tokens

COLOURS = {
    "sky": (120, 170, 250),
    "roof": (40, 40, 40),
    "wall": (240, 220, 60),
    "tree": (0, 160, 0),
    "ground": (200, 60, 160),
}


def house():
    """With one tree before it and one far beside it."""
    photo = np.full((96, 128, 3), COLOURS["sky"], np.uint8)
    photo[72:], photo[16:32, :72], photo[32:72, :72] = map(COLOURS.get, ("ground", "roof", "wall"))
    photo[40:72, 24:48] = photo[40:72, 112:] = COLOURS["tree"]
    return photo


def token_of(colours):
    return np.concatenate([np.cos(k * np.asarray(colours, float) / 80) for k in (1, 2, 3)], axis=-1)


def parser_of(predicted):
    return SimpleNamespace(classes=CLASSES, predict=lambda _: predicted, fingerprint=str)


def label(line):
    run(build_parser().parse_args(["label", *line.split()]))


@pytest.fixture(scope="module")
def first_round(tmp_path_factory):
    """A folder in which the commands have run, with colours in place of DINOv2's tokens."""
    folder = tmp_path_factory.mktemp("label")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(tokens, "_encoder", lambda: lambda x: token_of(x[7::14, 7::14]))
        patch.setattr(probe, "STEPS", 200)
        for name in ("city/a", "city/b", "city/blurred", "unlabelled/houses/5", "etrims/c"):
            Path("sets", name).parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(house()).save(f"sets/{name}.png")
        Path("recipe").mkdir()
        Path("recipe/dropped.txt").write_bytes(b"\xef\xbb\xbfcity/blurred.png\r\n")
        shapes = [
            ["unknown", [0, 0, 128, 0, 128, 96, 0, 96]],
            ["door", [0, 88, 8, 88, 8, 96, 0, 96]],
        ]
        drawn = {"city/b.png": {"size": [128, 96], "shapes": shapes}}
        Path("recipe/drawn.json").write_text(json.dumps(drawn))

        label("cluster sets --recipe recipe --count 40")
        with pytest.raises(FacadeError, match="names no cluster yet"):
            label("fit sets --recipe recipe")
        known = token_of(list(COLOURS.values()))
        cosines = np.load("recipe/centres.npy") @ (known.T / np.linalg.norm(known, axis=1))
        names = {at: list(COLOURS)[row.argmax()] for at, row in enumerate(cosines)}
        Path("recipe/names.json").write_text(json.dumps(names))
        label("fit sets --recipe recipe")
        label("apply sets --recipe recipe --out masks")
    return folder


@pytest.fixture
def folder(first_round, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(first_round, tmp_path / "copy"))


pytestmark = pytest.mark.usefixtures("folder")


def test_named_clusters_become_a_dataset_without_held_out_or_dropped_photos():
    dataset = open_dataset("model_labelled:masks", "sets")
    assert dataset.repeats == {"city/a.png": 1, "city/b.png": 5}
    _, labels, occlusion = dataset.example("city/a.png")
    places = (4, 100), (24, 36), (52, 8), (88, 60), (56, 122)
    assert [CLASSES[labels[x]] for x in places] == ["sky", "roof", "wall", "ground", "other"]
    assert (occlusion[52, 36], occlusion[56, 122], occlusion[52, 8]) == (HIDDEN, VISIBLE, VISIBLE)
    assert CLASSES[dataset.labels("city/b.png")[92, 4]] == "door"
    assert Path("runs/label/sheets/masks/1.jpg").exists()


def test_a_round_goes_on_from_its_cached_tokens_and_spares_other_files():
    before = Path("masks/city/a.png.png").read_bytes()
    Path("masks/city/a.png.png").unlink()
    label("apply sets --recipe recipe --out masks")
    assert Path("masks/city/a.png.png").read_bytes() == before
    Path("recipe/drawn.json").unlink()
    for out in ("masks", "sets"):
        with pytest.raises(FacadeError, match="choose another"):
            label(f"apply sets --recipe recipe --out {out}")
    with pytest.raises(FacadeError, match="names other clusters"):
        label("cluster sets --recipe recipe")


@pytest.mark.parametrize(
    ("names", "message"), [({"0": "rooof"}, "a class is 'rooof'"), ({"1": "roof"}, "no '0'")]
)
def test_a_bad_name_is_named(names, message):
    Path("recipe/names.json").write_text(json.dumps(names))
    with pytest.raises(FacadeError, match=f"names.json: .*{message}"):
        label("fit sets --recipe recipe")


def test_a_zip_file_reads_as_its_folder():
    zipfile.main(["-c", "masks.zip", "masks/city", "masks/round.json"])
    plain, packed = (open_dataset(f"model_labelled:{x}", "sets") for x in ("masks", "masks.zip"))
    assert packed.repeats == plain.repeats
    np.testing.assert_array_equal(packed.labels("city/a.png"), plain.labels("city/a.png"))


@pytest.mark.parametrize("name", ["etrims/c", "unlabelled/houses/5", "link/c"])
def test_a_mask_of_a_held_out_photo_is_refused(name):
    Path("sets/link").symlink_to("etrims")
    Path("masks", name).parent.mkdir(parents=True)
    shutil.copy("masks/city/a.png.png", f"masks/{name}.png.png")
    with pytest.raises(FacadeError, match=f"kept for scoring: {name}"):
        open_dataset("model_labelled:masks", "sets")


def test_a_model_makes_a_second_round_and_cannot_overrule_a_drawing():
    predicted = np.zeros((48, 64, len(CLASSES) + 1), np.float32)
    predicted[..., CLASSES.index("wall")] = 1
    parser = parser_of(predicted)
    masks, folders = Masks(Path("masks"), Path("sets")), (Path("work"), Path("second"))
    later_rounds.label_with_model(masks, parser, *folders)
    second = Masks(Path("second"), Path("sets"))
    assert second.known("city/a.png")[92, 4] == seen("wall ground")
    assert second.known("city/b.png")[92, 4] == seen("door")
    with pytest.raises(FacadeError, match="must have the labels' classes"):
        later_rounds.label_with_model(masks, SimpleNamespace(classes=CLASSES[:8]), *folders)


@pytest.mark.parametrize(
    ("options", "passes"),
    [("", Passes(flip=True)), ("--no-flip --scales 1 1.5", Passes((1, 1.5)))],
)
def test_a_model_labels_with_mirror_images_unless_told_not_to(options, passes, monkeypatch):
    def load_parser(_, passes):
        asked.append(passes)
        return parser_of(wall_or_window((48, 64)))

    asked = []
    monkeypatch.setattr("facade_jax.inference.parser.load_parser", load_parser)
    label(f"again sets --masks masks --model mine --out second {options}")
    assert asked == [passes]
    assert list(Masks(Path("second"), Path("sets")).photos) == ["city/a.png", "city/b.png"]


def test_only_a_confident_model_settles_a_union_and_never_what_is_hidden():
    predicted = np.zeros((1, 3, len(CLASSES) + 1), np.float32)
    predicted[0, :, 1:3], predicted[0, 2, -1] = [(0.1, 0.9), (0.4, 0.6), (0, 1)], 1
    either = seen("wall window")
    earlier = np.array([[either, either, HIDDEN_BUILDING | seen("other")]], np.uint16)
    found = later_rounds.revised(earlier, predicted, is_drawn=False)
    assert found.tolist() == [[seen("window"), either, HIDDEN_BUILDING]]


def wall_or_window(size):
    predicted = np.zeros((*size, len(CLASSES) + 1), np.float32)
    predicted[..., [1, 2, -1]] = 0.7, 0.3, 0.2
    return predicted


@pytest.mark.parametrize(
    ("true", "shares"),
    [
        (UNKNOWN, {"wall": 0.7, "window": 0.3, "hidden": 0.2}),
        (seen("door"), {"wall": 0.35, "window": 0.15, "door": 0.5, "hidden": 0.1}),
        (seen("window shop"), {"wall": 0.35, "window": 0.65, "shop": 0, "hidden": 0.1}),
    ],
)
def test_a_soft_mask_averages_to_the_teacher_and_the_true_label(true, shares):
    true, rng = np.full((1, 1), true, np.uint16), np.random.default_rng(0)
    known = soft_round.sampled(wall_or_window((200, 200)), true, rng)
    assert (np.bitwise_count(known) == 2).all()
    found = {x: (known & (BEHIND if x == "hidden" else bits_of(x)) > 0).mean() for x in shares}
    assert found == pytest.approx(shares, abs=0.01)


def test_a_soft_round_is_a_dataset_in_which_only_drawings_count_as_true():
    parser = parser_of(wall_or_window((48, 64)))
    soft_round.label_softly(Masks(Path("masks"), Path("sets")), parser, Path("work"), Path("soft"))
    dataset = open_dataset("model_labelled:soft", "sets")
    plain, drawn = (dataset.labels(f"city/{x}.png")[88:, :8] == CLASSES.index("door") for x in "ab")
    assert plain.mean() < 0.05 and 0.3 < drawn.mean() < 0.7


def test_k_means_finds_separate_directions():
    points = np.eye(2, 8)[np.arange(200) % 2] + np.random.default_rng(0).normal(0, 0.05, (200, 8))
    centres = clusters.k_means(points / np.linalg.norm(points, axis=1, keepdims=True), 2)
    assert (centres.max(axis=0)[:2] > 0.99).all()
