"""How well the holes of ECP-occluded's test photos are filled (the RPCNet paper's Figure 11).

    python -m benchmarks.quality.inpainting SETS --unguided DIR --judge DIR

The first is the config `inpainter` with model.guided=False. The second is a parser that was trained
on clean photos only, such as `rtfp_ecp_cpu`.
"""

import tempfile
from pathlib import Path

import cv2
import numpy as np

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import MIXED, ecp_occluded, sets_parser
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets.facades import open_source
from facade_jax.data.example import HIDDEN
from facade_jax.evaluation.confusion import Confusion
from facade_jax.progress import progress_bar


def psnr(filled: np.ndarray, clean: np.ndarray, hole: np.ndarray) -> float:
    return 10 * np.log10(255**2 / np.square(filled[hole] - clean[hole].astype(float)).mean())


def ssim(filled: np.ndarray, clean: np.ndarray, hole: np.ndarray) -> float:
    """Wang et al. 2004, for each colour, averaged over the hole."""

    def local(values: np.ndarray) -> np.ndarray:
        return cv2.GaussianBlur(values, (11, 11), 1.5)

    a, b = filled / 255, clean / 255
    product, squares = local(a) * local(b), local(a) ** 2 + local(b) ** 2
    brightness = (2 * product + 0.01**2) / (squares + 0.01**2)
    texture = (2 * (local(a * b) - product) + 0.03**2) / (local(a * a + b * b) - squares + 0.03**2)
    return (brightness * texture)[hole].mean()


def main() -> None:
    arguments = sets_parser(__doc__)
    for name in ("--unguided", "--judge"):
        arguments.add_argument(name, type=Path, required=True, metavar="DIR")
    args = arguments.parse_args()
    pipeline, judge = facade_jax.load(), facade_jax.load(args.judge, refine="none")
    guided, unguided = pipeline.painter, facade_jax.Painter(args.unguided)
    methods = {
        "`cv2.inpaint`, Telea": lambda x, _, hole: cv2.inpaint(
            x, hole.view(np.uint8), 3, cv2.INPAINT_TELEA
        ),
        "The unguided generator": lambda *given: unguided(*given, copy=False).photo,
        "The guided generator": lambda *given: guided(*given, copy=False).photo,
        "`inpaint`: that, and copies": lambda *given: guided(*given).photo,
    }
    ecp = open_source(args.sets, "ecp")
    table, likeness = match_classes(judge.classes, ecp.classes), {name: [] for name in methods}
    counts = {name: Confusion(ecp.classes) for name in (*methods, "The clean photo")}
    with tempfile.TemporaryDirectory() as scratch:
        photos = ecp_occluded(args.sets, Path(scratch), MIXED)
        with progress_bar("filling", len(photos), "photo") as bar:
            for stem in photos.stems:
                (photo, labels, occlusion), clean = photos.example(stem), ecp.photo(stem)
                parse, hole = pipeline(photo), occlusion == HIDDEN
                filled = {name: fill(photo, parse, hole) for name, fill in methods.items()}
                for name, x in filled.items():
                    likeness[name].append((psnr(x, clean, hole), ssim(x, clean, hole)))
                for name, x in zip(counts, (*filled.values(), clean), strict=True):
                    counts[name].add(labels[hole], table.take(judge(x).labels)[hole])
                bar.update()
    cells = {
        name: "{:.2f} {:.3f}".format(*np.mean(x, axis=0)).split() for name, x in likeness.items()
    }
    lines = [
        [name, *cells.get(name, ["", ""]), f"{own.scores().iou['window']:.1f}"]
        for name, own in counts.items()
    ]
    print(markdown(["Filled by", "PSNR", "SSIM", "The judge's window IoU"], lines))


if __name__ == "__main__":
    command.run(main)
