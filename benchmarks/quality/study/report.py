"""The study's results as the papers' tables. A row that has not been run is left out."""

from statistics import fmean
from typing import Any

from benchmarks.harness.tables import markdown
from benchmarks.quality.photos import MIXED, SHARES
from benchmarks.quality.study.rows import ABLATIONS, BASELINES, BEST, Row

OVERALL = {
    "class_accuracy": "Class accuracy",
    "pixel_accuracy": "Pixel accuracy",
    "mean_iou": "Mean IoU",
}
BY_CLASS = {"window": "Window", "balcony": "Balcony", "wall": "Wall", "mean_iou": "Mean IoU"}
PUBLISHED_BY_SHARE = {
    "fcn": (78.2, 74.7, 71.2, 67.3),
    "pspnet": (77.2, 73.6, 70.4, 66.7),
    "deeplabv3plus": (80.4, 77.9, 75.6, 73.2),
    "rpcnet": (80.9, 78.2, 76.3, 73.7),
}
PUBLISHED_REVISION = {"unet": "-1.91", "fcn": "-1.34", "pspnet": "+0.10", "deeplabv3plus": "+0.27"}
"""Of mean IoU, on CFP."""
ECP, ARTDECO, COMPARED = "ecp_pflnet", "artdeco_rpcnet", (*BASELINES, "rpcnet")


def report(results: dict[str, Any]) -> str:
    def cells(row: Row, test: str, columns: dict[str, str], splits: str = "1") -> list[str]:
        runs = [results.get(str(row._replace(split=split))) for split in splits]
        if not all(runs):
            return []
        return [f"{fmean(run[test][key] for run in runs):.1f}" for key in columns]

    def table(title: str, header: list[str], lines: dict[str, list[str]]) -> str:
        done = [[name, *values] for name, values in lines.items() if values]
        return f"{title}\n\n{markdown(['Model', *header], done)}" if done else ""

    def by_share(model: str) -> list[str]:
        ours = (cells(Row(ECP, model), share, {"mean_iou": ""}) for share in SHARES)
        theirs = [f" ({x})" for x in PUBLISHED_BY_SHARE.get(model, ())] or [""] * len(SHARES)
        return [found[0] + quoted for found, quoted in zip(ours, theirs, strict=True) if found]

    def revision(model: str) -> list[str]:
        if not (run := results.get(str(Row(ECP, model)))):
            return []
        gains = (run["clean, revised"][key] - run["clean"][key] for key in ("window", "mean_iou"))
        return [*(f"{gain:+.2f}" for gain in gains), PUBLISHED_REVISION.get(model, "")]

    def completion(row: Row) -> list[str]:
        tests = {"hidden": "window", "clean": "mean_iou"}
        asked = [
            (test + suffix, key)
            for test, key in tests.items()
            for suffix in (", not completed", "")
        ]
        return [cell for test, key in asked for cell in cells(row, test, {key: ""})]

    overall, encoders = list(OVERALL.values()), ("resnet", "vgg16")
    ablated = {f"`{m}`, {e}": Row(ECP, m, e) for e in encoders for m in ABLATIONS}
    ablated |= {f"{name}, seed 1": row._replace(seed=1) for name, row in ablated.items()}
    parts = [
        table(
            "Table 1, on ECP-occluded:",
            overall,
            {f"`{m}`": cells(Row(ECP, m), MIXED, OVERALL) for m in COMPARED},
        ),
        *(
            table(
                f"Table {number}, on the five splits of `{lists}`:",
                overall,
                {f"`{m}`": cells(Row(lists, m), "clean", OVERALL, "12345") for m in COMPARED},
            )
            for number, lists in ((2, ARTDECO), (3, "artdeco_deepfacade"))
        ),
        table(
            "Table 4, on ECP-occluded:",
            overall,
            {name: cells(row, MIXED, OVERALL) for name, row in ablated.items()},
        ),
        table(
            "Table 4, on Art-deco:",
            overall,
            {
                name: cells(row._replace(lists=ARTDECO), "clean", OVERALL)
                for name, row in ablated.items()
            },
        ),
        table(
            "Table 5, IoU inside ECP-occluded's hidden regions:",
            list(BY_CLASS.values()),
            {name: cells(row, "hidden", BY_CLASS) for name, row in ablated.items()},
        ),
        table(
            "Table 6, mean IoU by hidden share, with the paper's in brackets:",
            [f"{share}%" for share in SHARES],
            {f"`{m}`": by_share(m) for m in COMPARED}
            | {
                f"Our best, {way}": [f"{x:.1f}" for x in own]
                for way, own in results.get(BEST, {}).items()
            },
        ),
        table(
            "The same weights without their completion, and with it:",
            ["Hidden window IoU, without", "With", "Clean mean IoU, without", "With"],
            {
                name: completion(row)
                for name, row in ablated.items()
                if row.model in ("fcn+rp", "rpcnet")
            },
        ),
        table(
            "RTFP's Table 8, the line revision's gain on clean ECP:",
            ["Window IoU", "Mean IoU", "The paper's, on CFP"],
            {f"`{m}`": revision(m) for m in BASELINES},
        ),
    ]
    return "\n\n".join(filter(None, parts))
