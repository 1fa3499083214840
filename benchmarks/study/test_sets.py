"""ECP-occluded's test photos: one split of ECP, behind cut-outs from HSLU's test photos."""

from pathlib import Path

import facade_jax
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.datasets.facades import source_folder

MIXED = "20-60"
SHARES = ("20-30", "30-40", "40-50", "50-60")


def ecp_occluded(sets: Path, folder: Path, share: str, split: str = "1") -> Dataset:
    low, high = map(float, share.split("-"))
    out = folder / f"ecp_{split}_{share}"
    facade_jax.occlude(
        "ecp",
        source_folder(sets, "ecp"),
        out,
        share=(low, high),
        cutouts=f"hslu={source_folder(sets, 'hslu')}",
        split_file="ecp_pflnet",
        split=split,
        only_test=True,
    )
    return open_dataset("occluded", out)
