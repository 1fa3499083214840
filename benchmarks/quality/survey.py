"""How well `survey` measures the held-out facades of ECP and CMP, frontal and from a known camera.

    python -m benchmarks.quality.survey SETS [--model DIR] [--out DIR]

The ratio and the floors are those of each photo's largest facade; windows are those of all. True
windows are the labels' connected components, and true floors their rows.
"""

import tempfile
from pathlib import Path
from typing import Any

import cv2
import numpy as np

import facade_jax
from benchmarks.harness import cameras, command
from benchmarks.harness.tables import by_column
from benchmarks.quality.photos import held_out, sets_parser
from facade_jax.data.datasets import Dataset
from facade_jax.facade.layout import Layout

NOT_WALL = ("sky", "roof", "chimney", "background")
SLIVER = 3
"""ECP's labels hold lines of window, thinner than this, along the edges of balconies."""
SIZE = (1100, 1100)
"""Of the oblique photos."""


def true_windows(labels: np.ndarray, classes: tuple[str, ...]) -> np.ndarray:
    mask = (labels == classes.index("window")).view(np.uint8)
    boxes = cv2.connectedComponentsWithStats(mask, connectivity=4)[2][1:, :4]
    return np.c_[boxes[:, :2], boxes[:, :2] + boxes[:, 2:]]


def true_floors(boxes: np.ndarray) -> int:
    """A new row starts wherever the next centre is half a window lower."""
    gaps = np.diff(np.sort(boxes[:, 1::2].mean(axis=1)))
    return 1 + int((gaps > np.median(boxes[:, 3] - boxes[:, 1]) / 2).sum())


def true_ratio(labels: np.ndarray, classes: tuple[str, ...]) -> float:
    counts = dict(zip(classes, np.bincount(labels.ravel(), minlength=256), strict=False))
    return counts["window"] / sum(n for name, n in counts.items() if name not in NOT_WALL)


def matches(found: np.ndarray, true: np.ndarray) -> int:
    """At an IoU above a half, a box can match only one of several that do not overlap."""
    low = np.maximum(found[:, None, :2], true[:, :2])
    shared = (np.minimum(found[:, None, 2:], true[:, 2:]) - low).clip(0).prod(axis=-1)
    found_area, true_area = ((x[:, 2:] - x[:, :2]).prod(axis=1) for x in (found, true))
    return int((shared / (found_area[:, None] + true_area - shared) >= 0.5).any(axis=0).sum())


def ratio_error(layout: Layout, true: float) -> float:
    """In points. Finding no facade counts as a ratio of 0."""
    areas = layout.facades[0].areas if layout.facades else None
    return 100 * abs((areas.windows / areas.gross if areas else 0) - true)


def measure(photos: Dataset, folder: Path, model: Path | None) -> dict[str, str]:
    rng, matrices = np.random.default_rng(0), {}
    (folder / "oblique").mkdir(parents=True, exist_ok=True)
    for stem in photos.stems:
        photo, lens = photos.photo(stem), int(rng.integers(24, 51))
        yaw, pitch = rng.uniform(-45, 45), rng.uniform(0, 30)
        matrices[stem] = cameras.camera_matrix(photo.shape, yaw, pitch, lens, SIZE)
        seen = cameras.seen_through(matrices[stem], photo, SIZE)
        cameras.save_with_lens(folder / "oblique" / f"{stem}.jpg", seen, lens)

    def layouts(given: Any, name: str) -> dict[str, Layout]:
        done = facade_jax.survey(given, folder / name, model).done
        return {photo.stem: facade_jax.read_layout(file) for photo, file in done.items()}

    frontal = layouts([photos.photo_files[stem] for stem in photos.stems], "frontal_survey")
    oblique = layouts(folder / "oblique", "oblique_survey")
    ratios, counts, floors, geometry = [], [], [], []
    for stem in photos.stems:
        labels, facades = photos.labels(stem), frontal[stem].facades
        ratio, true = true_ratio(labels, photos.classes), true_windows(labels, photos.classes)
        ratios.append([ratio_error(layouts[stem], ratio) for layouts in (frontal, oblique)])
        polygons = [x.photo_polygon for f in facades for x in f.elements if x.kind == "window"]
        found = np.reshape([(np.min(x, axis=0), np.max(x, axis=0)) for x in polygons], (-1, 4))
        truths = true, true[(true[:, 2:] - true[:, :2]).min(axis=1) >= SLIVER]
        counts.append([(2 * matches(found, x), len(found) + len(x)) for x in truths])
        floors.append([bool(facades) and len(facades[0].floors) == true_floors(x) for x in truths])
        trips = [np.array(f.from_photo) @ matrices[stem] for f in oblique[stem].facades[:1]]
        geometry.append(cameras.errors(trips[0], labels.shape) if trips else (90, 100))
    (plain, turned), (slopes, aspects) = np.transpose(ratios), np.transpose(geometry)
    f1, exact = np.divide(*np.sum(counts, axis=0).T), np.mean(floors, axis=0)
    return {
        "Photos": str(len(photos)),
        "Ratio: mean error, in points": f"{plain.mean():.2f}",
        "Ratio: within 5 points": f"{np.mean(plain <= 5):.0%}",
        "Windows: F1 at IoU 0.5": f"{f1[0]:.3f}",
        "Windows: F1, without slivers": f"{f1[1]:.3f}",
        "Floors: exact": f"{exact[0]:.0%}",
        "Floors: exact, without slivers": f"{exact[1]:.0%}",
        "Oblique: median of the worst side's slope, in degrees": f"{np.median(slopes):.2f}",
        "Oblique: median error of the aspect": f"{np.median(aspects):.1f}%",
        "Oblique: aspect within 5%": f"{np.mean(aspects <= 5):.0%}",
        "Oblique: mean error of the ratio, in points": f"{turned.mean():.2f}",
    }


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--model", type=Path, metavar="DIR")
    arguments.add_argument("--out", type=Path, metavar="DIR", help="keep the surveys here")
    args, columns = arguments.parse_args(), {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in ("ecp", "cmp"):
            photos = held_out(args.sets, name)
            columns[name.upper()] = measure(photos, (args.out or Path(scratch)) / name, args.model)
    print(by_column(columns))


if __name__ == "__main__":
    command.run(main)
