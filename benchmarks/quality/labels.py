"""How often the first round of labels is right, on the held-out houses that the probe never saw.

python -m benchmarks.quality.labels SETS [--recipe DIR]
"""

import tempfile
from pathlib import Path

import numpy as np

from benchmarks.harness import command
from benchmarks.harness.records import ROOT
from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import sets_parser
from benchmarks.quality.true_walls import HOUSES
from facade_jax.data.drawn import read_drawings
from facade_jax.data.knowledge import ANY_CLASS, ANY_VIEW, HIDDEN_BUILDING, UNKNOWN, seen
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.scaling import resize_mask
from facade_jax.labelling import probe
from facade_jax.labelling.first_round import from_patches
from facade_jax.labelling.tokens import tokens_of
from facade_jax.progress import tracked

LABELS = {name: seen(name) for name in ("wall", "roof", "garage", "window", "door")}


def main() -> None:
    arguments = sets_parser(__doc__)
    arguments.add_argument("--recipe", type=Path, default=ROOT / "labels", metavar="DIR")
    args, pixels = arguments.parse_args(), []
    weights = probe.read_probe(args.recipe)
    with tempfile.TemporaryDirectory() as scratch:
        for name, drawing in tracked("houses", read_drawings(HOUSES).items()):
            photo, tokens = read_photo(args.sets / name), tokens_of(args.sets / name, Path(scratch))
            own = from_patches(probe.probabilities(weights, tokens), photo)
            both = np.stack([drawing.known(photo.shape), resize_mask(own, photo.shape)])
            pixels.append(both[:, both[0] != UNKNOWN])
    true, found = np.hstack(pixels)
    is_ruled_out = (true & found & ANY_CLASS == 0) | (true & found & ANY_VIEW == 0)

    def line(name: str, bits: int) -> list[str]:
        shares = (
            true[found == bits] == bits,
            found[true == bits] == bits,
            is_ruled_out[true == bits],
        )
        return [name, *(f"{x.mean():.0%}" for x in shares)]

    lines = [line(*x) for x in (LABELS | {"hidden": HIDDEN_BUILDING}).items()]
    print(markdown(["Label", "Precision", "Recall", "Wrongly ruled out"], lines))


if __name__ == "__main__":
    command.run(main)
