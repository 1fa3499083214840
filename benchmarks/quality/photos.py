"""The real photos that are scored, which lie in the folder SETS."""

import argparse
from pathlib import Path

import facade_jax
from benchmarks.harness import command
from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.datasets.facades import SOURCES, open_source, source_folder
from facade_jax.data.splits import split_dataset

MIXED = "20-60"
SHARES = ("20-30", "30-40", "40-50", "50-60")


def sets_parser(description: str | None) -> argparse.ArgumentParser:
    parser = command.argument_parser(description)
    about = f"the folder that holds the datasets: {', '.join(SOURCES)}"
    parser.add_argument("sets", type=Path, metavar="SETS", help=about)
    return parser


def held_out(sets: Path, name: str) -> Dataset:
    """The photos of one set that the shipped weights were not trained on."""
    lists = SOURCES[name].test_lists
    return split_dataset(open_source(sets, name), lists, "1" if lists else None).test


def ecp_occluded(sets: Path, folder: Path, share: str, split: str = "1") -> Dataset:
    """ECP-occluded's test photos: one split of ECP, behind cut-outs from HSLU's test photos."""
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
