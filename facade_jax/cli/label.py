"""Label photos for training, by naming clusters of their patches, and then with a trained model."""

import argparse
from pathlib import Path

_WITH_MODEL = ("again", "soft")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")

    def add_action(name: str, about: str) -> argparse.ArgumentParser:
        action = actions.add_parser(name, help=about, description=about)
        add = action.add_argument
        add(
            "root", type=Path, metavar="ROOT", help="the folder that training will read photos from"
        )
        if name not in _WITH_MODEL:
            about = "only these folders of ROOT"
            add("--folders", nargs="+", type=Path, default=(), metavar="DIR", help=about)
            about = "the folder of the clusters, their names and the probe"
            add("--recipe", type=Path, required=True, metavar="DIR", help=about)
        if name in ("apply", *_WITH_MODEL):
            add("--out", type=Path, required=True, metavar="DIR", help="a folder for the masks")
        if name in _WITH_MODEL:
            about = "the earlier round, as a folder or a ZIP file"
            add("--masks", type=Path, required=True, help=about)
            about = "a model trained on that round"
            add("--model", type=Path, required=True, metavar="DIR", help=about)
            about = "scales to average, each with its mirror image (default: 1)"
            add("--scales", nargs="+", type=float, default=(1.0,), metavar="SCALE", help=about)
            about = "leave out the mirror images, which halves the time"
            add("--no-flip", dest="flip", action="store_false", help=about)
        about = "the folder for tokens and sheets (default: runs/label)"
        add("--work", type=Path, default=Path("runs/label"), metavar="DIR", help=about)
        return action

    add = add_action("cluster", "cluster the photos' patches, and draw sheets to name").add_argument
    add("--count", type=int, default=144, help="how many clusters (default: 144)")
    add_action("fit", "fit a probe to the named clusters, and to any drawings")
    add_action("apply", "label the photos with the probe")
    add_action("again", "let a trained model settle what masks left open")
    add = add_action("soft", "record a model's probabilities, for a student to learn").add_argument
    add("--public", action="store_true", help="also of the five public sets' training photos")


def run(args: argparse.Namespace) -> None:
    if args.action in _WITH_MODEL:
        return _with_model(args)
    from facade_jax.labelling import clusters, first_round, probe
    from facade_jax.labelling.photos import photos_to_label

    photos = photos_to_label(args.root, args.folders, args.recipe)
    if args.action == "cluster":
        sheets = clusters.cluster(photos, args.recipe, args.work, args.count)
        print(f"Look at {sheets[0]} to {sheets[-1].name}, ", end="")
        print(f"and name the clusters in {args.recipe / clusters.NAMES_FILE}")
    elif args.action == "fit":
        print(f"Wrote {probe.fit(photos, args.recipe, args.work)}")
    else:
        first_round.label_with_probe(photos, args.recipe, args.work, args.out)
        print(f"Wrote the masks of {len(photos)} photos to {args.out}")


def _with_model(args: argparse.Namespace) -> None:
    from facade_jax.data.datasets.model_labelled import Masks
    from facade_jax.inference.parser import load_parser
    from facade_jax.inference.passes import Passes
    from facade_jax.labelling.later_rounds import label_with_model
    from facade_jax.labelling.soft_round import label_softly

    masks, passes = Masks(args.masks, args.root), Passes(tuple(args.scales), flip=args.flip)
    parser, count = load_parser(args.model, passes=passes), len(masks.photos)
    if args.action == "again":
        label_with_model(masks, parser, args.work, args.out)
    else:
        count = label_softly(masks, parser, args.work, args.out, args.public)
    print(f"Wrote the masks of {count} photos to {args.out}")
