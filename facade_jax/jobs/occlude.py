"""Writing an occluded copy of a dataset."""

import zlib
from pathlib import Path

import numpy as np
from PIL import Image

from facade_jax.data.cutouts import TREES, open_cutouts
from facade_jax.data.datasets import occluded, open_dataset
from facade_jax.data.example import HIDDEN
from facade_jax.data.occluders import facade_pixels, hide_share, occlusion_or_unknown
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.files import read_json, write_json
from facade_jax.imaging.classes import CLASSES_FILE
from facade_jax.imaging.image_files import is_clutter, write_image
from facade_jax.imaging.masks.files import write_hidden, write_mask
from facade_jax.threads import map_photos

MOST = 90


def occlude(
    dataset: str,
    data: Path | str | None,
    out: Path | str,
    *,
    share: tuple[float, float] = (20, 60),
    cutouts: Path | str = TREES,
    seed: int = 0,
    split_file: Path | str | None = None,
    split: str | None = None,
    only_test: bool = False,
) -> dict[str, float]:
    """Hides from `share[0]` to `share[1]` percent of each facade, and returns each one's share.

    The split's test photos get cut-outs that its training photos, and training itself, never do.
    """
    if not 0 < share[0] < share[1] <= MOST:
        raise FacadeError(f"the share must be a rising range of percents, above 0 and up to {MOST}")
    if seed < 0:
        raise FacadeError(f"the seed must not be negative, but is {seed}")
    whole, folder = open_dataset(dataset, data), Path(out).expanduser()
    if not whole.classes or whole.unions:
        raise FacadeError(f"the {whole.name} dataset has no labels of its own to copy")
    has_split = split_file or split or whole.parts
    tested = set(split_dataset(whole, split_file, split).test.stems if has_split else ())
    stems = [stem for stem in whole.stems if stem in tested or not only_test]
    if not stems:
        raise FacadeError(f"no photo of {whole.name} is a test photo; name a split")
    roles = [(stem, stem in tested) for stem in stems]
    sources = {is_test: open_cutouts(str(cutouts), is_test) for is_test in {x for _, x in roles}}
    source_name = str(cutouts).partition("=")[0] if "=" in str(cutouts) else Path(cutouts).name
    recipe = {"dataset": whole.name, "share": list(share), "cutouts": source_name, "seed": seed}
    _claim(folder, recipe | {"photos": zlib.crc32(repr(roles).encode())})

    def copy(stem: str) -> float:
        clean, rng = whole.example(stem), np.random.default_rng([seed, zlib.crc32(stem.encode())])
        wanted = share[0] / 100, share[1] / 100
        example, reached = hide_share(clean, whole.classes, rng, sources[stem in tested], wanted)
        if reached < wanted[0] and facade_pixels(clean.labels, whole.classes).any():
            raise FacadeError(f"{stem}: these cut-outs hid only {reached:.0%}; give denser ones")
        for layer, photo in ((occluded.PHOTOS, example.photo), (occluded.CLEAN, clean.photo)):
            file = occluded.layer_file(folder, layer, stem)
            write_image(file, Image.fromarray(photo), compress_level=1)
        write_mask(occluded.layer_file(folder, occluded.MASKS, stem), clean.labels, whole.classes)
        hidden = occlusion_or_unknown(example) == HIDDEN
        write_hidden(occluded.layer_file(folder, occluded.OCCLUSION, stem), hidden)
        return round(100 * reached, 2)

    shares = dict(map_photos("occluding", copy, stems))
    parts: dict[str, dict[str, float]] = {}
    for stem, reached in shares.items():
        parts.setdefault("test" if stem in tested else "train", {})[stem] = reached
    write_json(folder / CLASSES_FILE, list(whole.classes), indent=None)
    description = folder / occluded.DESCRIPTION_FILE
    write_json(description, read_json(description) | {"hidden_shares": parts})
    return shares


def _claim(folder: Path, recipe: dict[str, object]) -> None:
    """Only an empty folder will do, or one that holds the same copy or an unfinished one."""
    description = folder / occluded.DESCRIPTION_FILE
    if description.is_file():
        earlier = read_json(description)
        is_ours = isinstance(earlier, dict)
        if not is_ours or ("hidden_shares" in earlier and earlier | recipe != earlier):
            raise FacadeError(f"{folder}: holds another occluded copy; choose another folder")
    elif folder.is_file() or any(not is_clutter(path.name) for path in folder.glob("*")):
        raise FacadeError(f"{folder}: is not an empty folder; choose another")
    write_json(description, recipe)
