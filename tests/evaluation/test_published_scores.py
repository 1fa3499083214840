"""The authors' own masks must score what their papers report."""

import numpy as np
import pytest

from facade_jax.data.classes import match_classes
from facade_jax.data.datasets import open_dataset
from facade_jax.data.splits import split_dataset
from facade_jax.evaluation.confusion import Confusion
from facade_jax.imaging.masks.folder import MaskFolder


@pytest.mark.parametrize(
    ("name", "split_file", "by_split", "means"),
    [
        ("artdeco", "artdeco_rpcnet", [84.68, 84.10, 84.07, 82.68, 83.41], [83.79, 92.35, 89.86]),
        ("ecp", "ecp_pflnet", [83.20, 84.74, 86.71, 84.64, 83.70], [84.60, 93.54, 91.37]),
    ],
)
def test_published_masks_give_the_published_table(real_data, name, split_file, by_split, means):
    dataset = open_dataset(name, real_data / name)
    rows = []
    for split in "12345":
        test = split_dataset(dataset, split_file, split).test
        masks = MaskFolder(real_data / "published" / split_file / split, dataset.classes)
        assert masks.stems == test.stems
        confusion = Confusion(dataset.classes)
        for stem in test.stems:
            confusion.add(
                test.labels(stem),
                match_classes(masks.own_classes, dataset.classes)[masks.read_own(stem)],
            )
        scores = confusion.scores()
        rows.append([scores.mean_iou, scores.pixel_accuracy, scores.class_accuracy])

    assert [row[0] for row in rows] == pytest.approx(by_split, abs=0.01)
    assert np.mean(rows, axis=0) == pytest.approx(means, abs=0.01)
