"""Training: `python -m facade_jax.train` as a command, and `facade_jax.train()` in Python."""

import sys
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facade_jax.training.loop import Trained


class _Callable(ModuleType):
    """Importing this module binds the name `facade_jax.train` to it, in place of any function."""

    def __call__(self, *arguments: Any, **options: Any) -> "Trained":
        from facade_jax.training.loop import train

        return train(*arguments, **options)


if __name__ == "__main__":
    from facade_jax.cli.main import main

    main(["train", *sys.argv[1:]])
else:
    sys.modules[__name__].__class__ = _Callable
