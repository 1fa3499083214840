"""Sorting the patches of photos into clusters, and showing each so that it can be named."""

import heapq
import itertools
from pathlib import Path

import numpy as np

from facade_jax.errors import FacadeError
from facade_jax.files import replacing, write_json
from facade_jax.imaging.image_files import read_photo
from facade_jax.imaging.pictures import side_by_side, write_picture
from facade_jax.imaging.scaling import resize, resize_mask
from facade_jax.labelling.photos import Photos
from facade_jax.labelling.tokens import tokens_of
from facade_jax.progress import tracked

CENTRES_FILE, NAMES_FILE = "centres.npy", "names.json"
SAMPLE, ROUNDS = 200_000, 25
SHOWN, A_SHEET, PANEL = 3, 18, (128, 144)
"""Photos of each cluster, clusters on a sheet, and the size of a photo there."""
TINT = np.array([255, 0, 255], np.uint8)


def cluster(photos: Photos, recipe: Path, work: Path, count: int) -> list[Path]:
    """Writes the centres and a blank name for each into `recipe`, and returns the sheets."""
    if (recipe / NAMES_FILE).exists():
        raise FacadeError(f"{recipe / NAMES_FILE}: exists, and names other clusters; move it away")
    centres = k_means(sample_tokens(photos, work), count)
    with replacing(recipe / CENTRES_FILE) as draft:
        np.save(draft, centres.astype(np.float16))
    sheets = _write_sheets(photos, centres, work)
    write_json(recipe / NAMES_FILE, dict.fromkeys(map(str, range(count)), ""))
    return sheets


def sample_tokens(photos: Photos, work: Path) -> np.ndarray:
    """As many of each photo, so that memory does not grow with their number."""
    rng, each = np.random.default_rng(0), -(-SAMPLE // len(photos))
    grids = (tokens_of(photo, work) for photo in tracked("Encoding", photos.values()))
    return np.concatenate(
        [rng.permutation(x.reshape(-1, x.shape[-1]))[:each].copy() for x in grids]
    )


def k_means(tokens: np.ndarray, count: int) -> np.ndarray:
    """Of unit vectors, by their cosine. The centres are unit vectors too."""
    if not 2 <= count <= len(tokens):
        raise FacadeError(f"these photos make from 2 to {len(tokens)} clusters, not {count}")
    centres = np.random.default_rng(0).choice(tokens, count, replace=False)
    for _ in tracked("Clustering", range(ROUNDS), "round"):
        nearest = (tokens @ centres.T).argmax(axis=1)
        for index in np.unique(nearest):
            total = tokens[nearest == index].sum(axis=0)
            centres[index] = total / np.linalg.norm(total)
    return centres


def _write_sheets(photos: Photos, centres: np.ndarray, work: Path) -> list[Path]:
    def members(photo: Path) -> np.ndarray:
        return (tokens_of(photo, work) @ centres.T).argmax(axis=-1)

    def tinted(photo: Path, index: int) -> np.ndarray:
        small, inside = (
            resize(read_photo(photo), PANEL),
            resize_mask(members(photo) == index, PANEL),
        )
        return np.where(inside[..., None], small // 2 + TINT // 2, small)

    files, rng = list(photos.values()), np.random.default_rng(0)
    sizes = np.array([np.bincount(members(x).ravel(), minlength=len(centres)) for x in files])
    # Drawn by their share of the cluster. Those with the most of it would hide its strays.
    keys = sizes / rng.exponential(size=sizes.shape)
    sheets = []
    for number, some in enumerate(itertools.batched(range(len(centres)), A_SHEET), start=1):
        shown = {x: heapq.nlargest(SHOWN, range(len(files)), keys[:, x].item) for x in some}
        rows = {str(x): np.hstack([tinted(files[at], x) for at in own]) for x, own in shown.items()}
        sheets.append(work / f"clusters_{number}.png")
        write_picture(sheets[-1], side_by_side(rows, columns=3))
    return sheets
