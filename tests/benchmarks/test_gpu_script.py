import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow(on="3.14")

pytest.importorskip("torch")

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "gpu.py"
ABSENT = ["ml_collections", "tensorboardX", "pillow_heif", "tensorflow_datasets", "matplotlib"]


def test_a_tiny_case_on_a_host_with_few_packages(tmp_path):
    hiding = f"import sys; sys.modules.update(dict.fromkeys({ABSENT}))"
    (tmp_path / "sitecustomize.py").write_text(hiding)
    options = "--tiny --json --rounds 1 --defaults-only --case segmenter_b16_448 --peers torch_bf16"
    done = subprocess.run(
        [sys.executable, SCRIPT, *options.split()],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "OMP_WAIT_POLICY": "passive"},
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
