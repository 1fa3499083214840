"""How well the holes of ECP-occluded's test photos are filled (the RPCNet paper's Figure 11).

    python -m benchmarks.quality.inpainting SETS [--unguided DIR] [--judge DIR]

The first is the config `inpainter` with model.guided=False; without it, the shipped generator gets
a blank guide. The second is a parser that was trained on clean photos only, such as `rtfp_ecp_cpu`.
"""

import dataclasses
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

import facade_jax
from benchmarks.harness import command
from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import MIXED, ecp_occluded, sets_parser
from facade_jax.data.classes import match_classes
from facade_jax.data.datasets.facades import open_source
from facade_jax.data.example import HIDDEN
from facade_jax.evaluation.confusion import Confusion
from facade_jax.imaging.scaling import resize
from facade_jax.inference.parse import Parse
from facade_jax.labelling.tokens import tokens_of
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


def distance(filled: np.ndarray, clean: np.ndarray, hole: np.ndarray, work: Path) -> float:
    """The cosine distance between DINOv2's tokens of the two, averaged over the hole."""

    def tokens(photo: np.ndarray) -> np.ndarray:
        Image.fromarray(photo).save(work / "photo.png", compress_level=1)
        return tokens_of(work / "photo.png", work)

    each = 1 - (tokens(filled) * tokens(clean)).sum(axis=-1)
    return np.average(each, weights=resize(hole * np.uint8(255), each.shape))


def crispness(filled: np.ndarray, is_window: np.ndarray, hole: np.ndarray) -> float:
    """The mean absolute Laplacian of the windows in the hole, over that of the others."""
    edges = abs(cv2.Laplacian(cv2.cvtColor(filled, cv2.COLOR_RGB2GRAY), cv2.CV_32F))
    return edges[is_window & hole].mean() / edges[is_window & ~hole].mean()


def blank(parse: Parse, hole: np.ndarray) -> Parse:
    return dataclasses.replace(parse, labels=0 * parse.labels, classes=("other",), occlusion=hole)


def main() -> None:
    arguments = sets_parser(__doc__)
    for name in ("--unguided", "--judge"):
        arguments.add_argument(name, type=Path, metavar="DIR")
    args = arguments.parse_args()
    pipeline, judge = facade_jax.load(), args.judge and facade_jax.load(args.judge, refine="none")
    guided = pipeline.painter
    unguided = facade_jax.Painter(args.unguided) if args.unguided else guided
    methods = {
        "`cv2.inpaint`, Telea": lambda x, _, hole: cv2.inpaint(
            x, hole.view(np.uint8), 3, cv2.INPAINT_TELEA
        ),
        "The unguided generator": lambda x, parse, hole: (
            unguided(x, blank(parse, hole), hole, copy=False).photo
        ),
        "The guided generator": lambda *given: guided(*given, copy=False).photo,
        "`inpaint`: that, and copies": lambda *given: guided(*given).photo,
    }
    ecp, scores = open_source(args.sets, "ecp"), {name: [] for name in methods}
    counts = {name: Confusion(ecp.classes) for name in methods}
    with tempfile.TemporaryDirectory() as scratch:
        photos = ecp_occluded(args.sets, work := Path(scratch), MIXED)
        with progress_bar("filling", len(photos), "photo") as bar:
            for stem in photos.stems:
                (photo, labels, occlusion), clean = photos.example(stem), ecp.photo(stem)
                parse, hole = pipeline(photo), occlusion == HIDDEN
                is_window = labels == ecp.classes.index("window")
                for name, fill in methods.items():
                    x = fill(photo, parse, hole)
                    likeness = psnr(x, clean, hole), ssim(x, clean, hole)
                    look = distance(x, clean, hole, work), crispness(x, is_window, hole)
                    scores[name].append((*likeness, *look))
                    if judge:
                        table = match_classes(judge.classes, ecp.classes)
                        counts[name].add(labels[hole], table.take(judge(x).labels)[hole])
                bar.update()
    header = ["Filled by", "PSNR", "SSIM", "DINOv2 distance", "Windows' crispness"]
    lines = [
        [name, *"{:.2f} {:.3f} {:.3f} {:.2f}".format(*np.mean(own, axis=0)).split()]
        for name, own in scores.items()
    ]
    if judge:
        header.append("The judge's window IoU")
        lines = [[*line, f"{counts[line[0]].scores().iou['window']:.1f}"] for line in lines]
    print(markdown(header, lines))


if __name__ == "__main__":
    command.run(main)
