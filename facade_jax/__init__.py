"""Fast, occlusion-aware facade parsing in JAX and Flax.

    parser = facade_jax.load()
    parse = parser("photo.jpg")

Names are imported when they are first used, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facade_jax.errors import FacadeError
    from facade_jax.facade.inpainting import Painter
    from facade_jax.facade.layout import read_layout
    from facade_jax.inference.completion import complete
    from facade_jax.inference.parse import Parse
    from facade_jax.inference.parser import Parser, load
    from facade_jax.inference.passes import MULTI_SCALE, Passes
    from facade_jax.jobs.check import check_dataset
    from facade_jax.jobs.evaluate import evaluate
    from facade_jax.jobs.example import predict_example
    from facade_jax.jobs.inpaint import inpaint
    from facade_jax.jobs.occlude import occlude
    from facade_jax.jobs.predict import predict
    from facade_jax.jobs.reconstruct import reconstruct
    from facade_jax.jobs.refine import refine
    from facade_jax.jobs.survey import survey
    from facade_jax.training.config_files import load_config

__version__ = "0.3.0"
__all__ = [
    "MULTI_SCALE",
    "FacadeError",
    "Painter",
    "Parse",
    "Parser",
    "Passes",
    "check_dataset",
    "complete",
    "evaluate",
    "inpaint",
    "load",
    "load_config",
    "occlude",
    "predict",
    "predict_example",
    "read_layout",
    "reconstruct",
    "refine",
    "survey",
]

_MODULES = {
    "FacadeError": "errors",
    "MULTI_SCALE": "inference.passes",
    "Painter": "facade.inpainting",
    "Parse": "inference.parse",
    "Parser": "inference.parser",
    "Passes": "inference.passes",
    "check_dataset": "jobs.check",
    "complete": "inference.completion",
    "evaluate": "jobs.evaluate",
    "inpaint": "jobs.inpaint",
    "load": "inference.parser",
    "load_config": "training.config_files",
    "occlude": "jobs.occlude",
    "predict": "jobs.predict",
    "predict_example": "jobs.example",
    "read_layout": "facade.layout",
    "reconstruct": "jobs.reconstruct",
    "refine": "jobs.refine",
    "survey": "jobs.survey",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
