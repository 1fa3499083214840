import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow(on="3.14")

pytest.importorskip("torch")

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "gpu.py"


def test_a_tiny_case_is_checked_and_timed(tmp_path):
    options = "--tiny --json --rounds 1 --defaults-only --case segmenter_b16_448 --peers torch_bf16"
    done = subprocess.run(
        [sys.executable, SCRIPT, *options.split()],
        cwd=tmp_path,
        env=os.environ | {"OMP_WAIT_POLICY": "passive"},
        stdout=subprocess.PIPE,
        check=True,
    )

    (row,) = json.loads(done.stdout)
    assert json.loads((tmp_path / "results" / "gpu.json").read_text())["rows"] == [row]
    assert list(row["peers"]) == ["torch_bf16"]
    assert list(row["sides"]) == ["ours", "torch_bf16"]
    for side in row["sides"].values():
        assert side["checked_against"] == "cpu"
        assert side["difference"] < 0.06
        assert side["ceiling_share"] > 0
