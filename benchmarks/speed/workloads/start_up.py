"""Commands as new processes."""

import os
import subprocess
import sys
from argparse import Namespace
from functools import partial
from pathlib import Path

from benchmarks.harness.random_models import SMALL, random_model, rendered_batch
from benchmarks.harness.timing import Row, compare
from benchmarks.peers import ours
from facade_jax.imaging.pictures import write_picture

TILE = 512


def help_text(scratch: Path, args: Namespace) -> list[Row]:
    return [compare("help", partial(_command, scratch, "--help"), {}, args.rounds)]


def second_predict(scratch: Path, args: Namespace) -> list[Row]:
    """The photo is one tile, so the model's share is one call of the network."""
    photos, photo, rows = rendered_batch(1, TILE).photos, scratch / "one.jpg", []
    write_picture(photo, photos[0])
    for name, settings in SMALL.items():
        saved = random_model(settings, TILE)
        saved.write(scratch / name)
        options = "--model", scratch / name, "--out", scratch / f"{name}_results"
        command = partial(_command, scratch, "predict", photo, *options)
        network = ours.inference(saved, photos, "auto").run
        row = compare(f"second_predict_{name}", command, {"network": network}, args.rounds)
        row["figures"] = {"ms outside the model": row["ms"] - row["peers"].pop("network")}
        rows.append(row)
    return rows


def _command(scratch: Path, *arguments: object) -> None:
    # With bytecode, as after pip's install, even where this environment has none.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    command = [sys.executable, "-m", "facade_jax", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | bytecode)
    if done.returncode:
        raise RuntimeError(done.stderr)
