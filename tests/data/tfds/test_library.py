import sys

import pytest

from facade_jax.cli.main import main

NEED = "Python 3.14 and the tfds extra" if sys.version_info >= (3, 15) else r"'\.\[tfds\]'"


@pytest.mark.parametrize("command", ["tfds --dataset synthetic", "check --dataset tfds:mine"])
def test_without_the_library_a_command_says_what_it_needs(command, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "array_record", None)
    with pytest.raises(SystemExit, match=rf"\Afacade-jax: TFDS datasets need .*{NEED}.*\Z"):
        main(["data", *command.split(), "--out", str(tmp_path / "out")])
    assert not (tmp_path / "out").exists()
