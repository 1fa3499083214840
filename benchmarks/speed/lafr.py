"""The whole default revision of a 2560x1440 photo, beside the paper's blur and LSD call alone.

The times are the processor's, over all threads.
"""

import statistics
import time
from functools import partial

import cv2
import numpy as np

from benchmarks.harness import command, tables, timing
from facade_jax.data.synthesis import CLASSES, render_facade
from facade_jax.lafr import revise

WIDTH, HEIGHT = 2560, 1440
CASES = {"lafr_20_windows": 20, "lafr_500_windows": 500}
WALL, WINDOW = CLASSES.index("wall"), CLASSES.index("window")


def street(windows: int) -> tuple[np.ndarray, np.ndarray]:
    """A photo and its labels: rendered facades side by side, with exactly that many windows."""
    rows, columns = (3, 7) if windows > 100 else (1, 2)
    size = (HEIGHT // rows, -(-WIDTH // columns))
    facades = [render_facade(seed, size) for seed in range(rows * columns)]
    photo, labels = (
        np.vstack([np.hstack(tiles[row::rows]) for row in range(rows)])[:, :WIDTH].copy()
        for tiles in ([f.photo for f in facades], [f.labels for f in facades])
    )
    _, regions, stats, _ = cv2.connectedComponentsWithStats(np.uint8(labels == WINDOW))
    largest_first = 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])
    labels[np.isin(regions, largest_first[windows:])] = WALL
    return photo, labels


def predicted(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A mask with rounded corners, and probabilities at a quarter of its size."""
    small = (WIDTH // 4, HEIGHT // 4)
    planes = [
        cv2.resize(np.float32(labels == label), small, interpolation=cv2.INTER_AREA)
        for label in range(len(CLASSES))
    ]
    planes = [cv2.GaussianBlur(plane, (0, 0), 0.8) for plane in planes]
    mask = np.argmax([cv2.resize(plane, (WIDTH, HEIGHT)) for plane in planes], axis=0)
    return mask.astype(np.uint8), np.dstack(planes)


def blur_lsd(photo: np.ndarray) -> None:
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    blurred = cv2.GaussianBlur(cv2.GaussianBlur(grey, (5, 5), 5), (3, 3), 5)
    cv2.createLineSegmentDetector().detect(blurred)


def measure(case: str, rounds: int) -> timing.Row:
    photo, truth = street(CASES[case])
    labels, probabilities = predicted(truth)

    def ours() -> int:
        revision = revise(photo, labels, CLASSES, probabilities=probabilities)
        return sum(element.class_name == "window" for element in revision.elements)

    if (found := ours()) != CASES[case]:
        raise SystemExit(f"{case}: the scene has {found} windows")
    runs = {"ours": ours, "blur_lsd": partial(blur_lsd, photo)}
    timers = {name: partial(processor_ms, run) for name, run in runs.items()}
    times = timing.alternate(timers, timing.WARM_UPS + rounds)
    medians = {name: statistics.median(own[timing.WARM_UPS :]) for name, own in times.items()}
    return timing.Row(case=case, ms=medians.pop("ours"), peers=medians)


def processor_ms(run: timing.Run) -> float:
    start = time.process_time()
    run()
    return 1000 * (time.process_time() - start)


def main() -> None:
    args = command.timing_parser(__doc__, CASES, rounds=7).parse_args()
    tables.report([measure(case, args.rounds) for case in args.case], args.json)


if __name__ == "__main__":
    command.run(main)
