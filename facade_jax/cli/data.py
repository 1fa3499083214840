"""Convert a dataset to another format."""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    about = "build a dataset for tensorflow-datasets, without TensorFlow"
    tfds = actions.add_parser("tfds", help=about, description=about)
    tfds.add_argument("--dataset", required=True, metavar="NAME", help="such as ecp, cmp or yolo")
    tfds.add_argument("--data", type=Path, metavar="DIR", help="the dataset's folder")
    tfds.add_argument(
        "--out", type=Path, required=True, metavar="DIR", help="TFDS's data_dir; gets NAME/1.0.0"
    )
    tfds.add_argument("--name", help="the name to give it in TFDS (default: the dataset's)")


def run(args: argparse.Namespace) -> None:
    from facade_jax.data.datasets import open_dataset
    from facade_jax.data.tfds.writer import build_tfds

    dataset = open_dataset(args.dataset, args.data)
    folder = build_tfds(dataset, args.out, args.name)
    print(f"Wrote {len(dataset)} photos to {folder}")
    print(f"Read them with --dataset tfds:{folder.parent.name} --data {args.out}")
