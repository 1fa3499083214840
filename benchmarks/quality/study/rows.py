"""The models of the study: training each one, and scoring it."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ml_collections import ConfigDict

import facade_jax
from benchmarks.quality.photos import MIXED, SHARES
from facade_jax.data.datasets import Dataset
from facade_jax.data.datasets.facades import source_folder
from facade_jax.evaluation.protocol import evaluate_parser
from facade_jax.inference.parser import load_parser
from facade_jax.training.datasets import labelled_split
from facade_jax.training.loop import train

BASELINES = ("unet", "fcn", "pspnet", "deeplabv3plus")
ABLATIONS = ("fcn", "fcn+rp", "fcn+ca", "rpcnet")
CONFIGS = {"cpu": "occluded_cpu", "paper": "occluded"}
BEST = "best"


class Row(NamedTuple):
    lists: str
    """The split file, whose name starts with its dataset's."""
    model: str
    encoder: str = "resnet"
    split: str = "1"
    seed: int = 0

    def __str__(self) -> str:
        name = f"{self.lists}-{self.model}-{self.encoder}-{self.split}"
        return f"{name}-seed{self.seed}" if self.seed else name


def rows_of(budget: str) -> list[Row]:
    """In the order of their worth, so that a part of the budget already fills a table."""
    rows = [Row("ecp_pflnet", model) for model in (*reversed(ABLATIONS), *BASELINES)]
    rows += [Row("artdeco_rpcnet", model) for model in ABLATIONS]
    rows += [row._replace(seed=1) for row in rows if row.model in ABLATIONS]
    if budget == "paper":
        rows += [
            Row(lists, m, "vgg16") for lists in ("ecp_pflnet", "artdeco_rpcnet") for m in ABLATIONS
        ]
        rows += [Row("artdeco_rpcnet", m, split=n) for m in (*BASELINES, "rpcnet") for n in "12345"]
        rows += [Row("artdeco_deepfacade", "rpcnet", split=n) for n in "12345"]
    return list(dict.fromkeys(rows))


def config_of(row: Row, budget: str, sets: Path, overrides: dict[str, Any]) -> ConfigDict:
    dataset = row.lists.partition("_")[0]
    data = {"dataset": dataset, "split_file": row.lists, "split": row.split}
    data |= {"root": source_folder(sets, dataset), "cutouts": f"hslu={source_folder(sets, 'hslu')}"}
    fields = {f"data.{field}": value for field, value in data.items()} | {"seed": row.seed}
    if row.encoder != "resnet":
        fields["model.encoder"] = row.encoder
    return facade_jax.load_config(f"{CONFIGS[budget]}:{row.model}", fields | overrides)


def run_row(
    row: Row,
    budget: str,
    sets: Path,
    workdir: Path,
    occluded: Callable[[str], Dataset],
    overrides: dict[str, Any],
) -> dict[str, Any]:
    config = config_of(row, budget, sets, overrides)
    start, model = time.perf_counter(), train(config, workdir / str(row)).model
    result = {"steps": config.steps, "minutes": round((time.perf_counter() - start) / 60, 1)}

    tests = {"clean": labelled_split(config.data).test}
    if config.data.dataset == "ecp":
        tests |= {share: occluded(share) for share in (MIXED, *SHARES)}
        tests["hidden"] = tests[MIXED].only_hidden()
    passes = facade_jax.MULTI_SCALE if budget == "paper" else None

    def scores(test: str, refine: str = "none", **settings: Any) -> dict[str, float]:
        parser = load_parser(model, passes=passes, refine=refine, **settings)
        found = evaluate_parser(parser, tests[test]).as_dict()
        overall = {key: found[key] for key in ("class_accuracy", "pixel_accuracy", "mean_iou")}
        return overall | {name: found["iou"][name] for name in ("window", "balcony", "wall")}

    result |= {test: scores(test) for test in tests}
    result["clean, revised"] = scores("clean", refine="default")
    if config.model.get("iterations"):
        for test in {"clean", "hidden"}.intersection(tests):
            result[f"{test}, not completed"] = scores(test, iterations=0)
    return result


def score_best(model: Path, occluded: Callable[[str], Dataset]) -> dict[str, list[float]]:
    """Mean IoU at each share, with line revision."""
    ways = {"one pass": None, "six passes": facade_jax.Passes((0.8, 1.0, 1.2), flip=True)}
    parsers = {way: load_parser(model, passes=passes) for way, passes in ways.items()}
    return {
        way: [evaluate_parser(parser, occluded(share)).mean_iou for share in SHARES]
        for way, parser in parsers.items()
    }
