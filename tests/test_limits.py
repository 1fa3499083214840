"""What lies past a stated limit is refused in little memory, and the largest photo fits in 4 GB."""

import json
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

from tests.facade.streets import building, under_the_sky

pytestmark = [
    pytest.mark.slow(on="3.15"),
    pytest.mark.skipif(sys.platform != "linux", reason="it reads Linux's accounts"),
]

CAPPED = """
import resource, sys
import facade_jax.jobs.check, facade_jax.jobs.refine
from facade_jax.cli.main import main
used = int(open("/proc/self/status").read().split("VmData:")[1].split()[0])
resource.setrlimit(resource.RLIMIT_DATA, (1024 * used + 150_000_000,) * 2)
main(sys.argv[1:])
"""
MEASURED = """
import sys
from facade_jax.cli.main import main
main(sys.argv[1:])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_each_limit_is_named_under_a_memory_cap(tmp_path):
    (root := tmp_path / "set").mkdir()
    triangle = {"label": "window", "points": [[0, 0], [5, 0], [5, 5]]}
    shapes = {"many": [triangle] * 10_001, "long": [triangle | {"points": [[1, 1]] * 200_001}]}
    for name in ("many", "long", "pixels", "heavy", "wordy", "fine"):
        Image.new("RGB", (9, 9)).save(root / f"{name}.png")
        (root / f"{name}.json").write_text(json.dumps({"shapes": shapes.get(name, [triangle])}))
    data = bytearray((root / "pixels.png").read_bytes())
    data[16:24] = struct.pack(">II", 11_000, 11_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (root / "pixels.png").write_bytes(data)
    for name, size in [("heavy.png", 1001e6), ("wordy.json", 201e6)]:
        with (root / name).open("ab") as file:
            file.truncate(int(size))

    done = python(CAPPED, "data", "check", "--data", root, "--out", tmp_path, "--json")
    faults = "\n".join(json.loads(done.stdout)["faults"])
    for limit in ("10000 a photo", "200000 a photo", "120 megapixels", "1000 MB", "200 MB"):
        assert limit in faults
    assert done.stderr == "facade-jax: the dataset has 5 problems\n"


def test_a_photo_of_100_megapixels_takes_under_4_gb(tmp_path, model_folder):
    small = under_the_sky(building())
    Image.fromarray(small).resize((11_600, 8_700), 0).save(tmp_path / "a.jpg")
    done = python(MEASURED, "survey", tmp_path, "--out", tmp_path / "out", "--model", model_folder)
    assert int(done.stdout.split()[-1]) < 4e6, done.stderr
    with Image.open(tmp_path / "out/photos/a.png") as mask:
        assert mask.size == (11_600, 8_700) and np.ptp(mask.getextrema()) > 0
