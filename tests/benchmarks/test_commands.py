import pkgutil
import runpy
import sys

import pytest

from benchmarks.harness import command
from benchmarks.speed import commands

SPEED = ("all", "networks", "commands", "photos", "lafr", "sweep", "district")
QUALITY = (
    "default_model",
    "parse",
    "labels",
    "survey",
    "completion",
    "inpainting",
    "buildings",
    "lafr",
    "study",
    "district",
)


@pytest.mark.filterwarnings("ignore:.*found in sys.modules")
@pytest.mark.parametrize(
    "name", [*(f"speed.{x}" for x in SPEED), *(f"quality.{x}" for x in QUALITY)]
)
def test_each_command_starts(name, monkeypatch, capsys):
    monkeypatch.setattr(command, "take_over", lambda: None)
    monkeypatch.setattr(sys, "argv", [name, "--help"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module(f"benchmarks.{name}", run_name="__main__")
    assert capsys.readouterr().out.startswith("usage:")


def test_each_workload_exists():
    for function in commands.CASES.values():
        assert callable(pkgutil.resolve_name(f"benchmarks.speed.workloads.{function}"))


def test_a_part_stands_for_its_cases():
    parser = command.timing_parser(None, "abcd", rounds=1, parts={"middle": "bc"})
    assert parser.parse_args(["--case", "d", "middle", "b"]).case == list("dbc")
    assert parser.parse_args([]).case == list("abcd")
