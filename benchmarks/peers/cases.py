"""What is timed beside the peers. A new case is one more line in `CASES`."""

import dataclasses
from typing import Any, Literal


@dataclasses.dataclass(frozen=True, eq=False)
class Case:
    name: str
    settings: dict[str, Any]
    """Of the model, which gets random weights."""
    side: int
    """Of its square tile."""
    task: Literal["inference", "iteration", "train", "photo"] = "inference"
    rival: str | None = None
    """The case whose peers this one is timed against, if it has none of its own."""
    tile: tuple[int, int] | None = None
    """If given, the square is covered with these tiles and blended, as the parser does it."""
    completes: bool = False
    """The shipped completion follows, with a quarter of the image hidden."""
    batch: int = 1
    photo: tuple[int, int] = (1440, 2560)
    stride: float | None = None
    """Between the tiles on the photo, if not the parser's default."""

    @property
    def repeats(self) -> int:
        """How many times a run does the thing whose time is reported."""
        return self.settings["iterations"] if self.task == "iteration" else 1


LEARNING_RATE = WEIGHT_DECAY = 1e-4
"""Of Adam, as in the default recipe."""

RPCNET = {"architecture": "rpcnet", "fusion": "paper", "iterations": 5}
SEGMENTER = {"architecture": "segmenter"}

CASES = {
    case.name: case
    for case in [
        Case("rpcnet_r50_512", RPCNET, 512),
        Case("segmenter_b16_448", SEGMENTER, 448),
        Case(
            "default_512",
            {"architecture": "detail"},
            512,
            rival="rpcnet_r50_512",
            tile=(512, 256),
            completes=True,
        ),
        Case("rpcnet_r50_512_b2", RPCNET, 512, "train", batch=2),
        Case("segmenter_b16_448_b2", SEGMENTER, 448, "train", batch=2),
        Case("rpcnet_per_iteration", RPCNET, 512, "iteration"),
        Case("rtfp_2560x1440", SEGMENTER, 448, "photo", rival="rtfp_2560x1440_equal_stride"),
        Case("rtfp_2560x1440_equal_stride", SEGMENTER, 448, "photo", stride=0.5),
    ]
}
TABLE_7 = {
    case.name: case
    for case in (Case(f"rpcnet_iterations_{n}", RPCNET | {"iterations": n}, 512) for n in range(6))
}

_SMALLEST = {
    "detail": {"encoder_depth": 1},
    "rpcnet": {"encoder": "resnet18", "iterations": 2},
    "segmenter": {"encoder": "vit_tiny", "encoder_depth": 1},
}


def named(task: str) -> list[str]:
    return [name for name, case in CASES.items() if case.task == task]


def shrunk(case: Case) -> Case:
    """The case at a size that tries out the benchmark and measures nothing of interest."""
    settings = case.settings | _SMALLEST.get(case.settings["architecture"], {})
    return dataclasses.replace(case, settings=settings, side=64, tile=None, photo=(96, 160))
