"""Fast, occlusion-aware facade parsing in JAX and Flax.

    pipeline = facade_jax.load()
    scene = pipeline.measure("photo.jpg", height=18)

Names are imported when they are first used, so that the command line starts at once.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from facade_jax.city.footprints import read_footprints as read_footprints
    from facade_jax.city.poses import Pose as Pose
    from facade_jax.errors import FacadeError as FacadeError
    from facade_jax.facade.layout import read_layout as read_layout
    from facade_jax.heap import keep_freed_memory as keep_freed_memory
    from facade_jax.inference.completion import complete as complete
    from facade_jax.inference.parse import Parse as Parse
    from facade_jax.inference.parser import Parser as Parser
    from facade_jax.inference.passes import MULTI_SCALE as MULTI_SCALE
    from facade_jax.inference.passes import Passes as Passes
    from facade_jax.inpainting.painter import Painter as Painter
    from facade_jax.jobs.check import check_dataset as check_dataset
    from facade_jax.jobs.evaluate import evaluate as evaluate
    from facade_jax.jobs.example import predict_example as predict_example
    from facade_jax.jobs.example import survey_example as survey_example
    from facade_jax.jobs.inpaint import inpaint as inpaint
    from facade_jax.jobs.occlude import occlude as occlude
    from facade_jax.jobs.predict import predict as predict
    from facade_jax.jobs.reconstruct import reconstruct as reconstruct
    from facade_jax.jobs.refine import refine as refine
    from facade_jax.jobs.survey import survey as survey
    from facade_jax.pipeline.building import Building as Building
    from facade_jax.pipeline.district import MeasuredDistrict as MeasuredDistrict
    from facade_jax.pipeline.pipeline import Pipeline as Pipeline
    from facade_jax.pipeline.pipeline import load as load
    from facade_jax.pipeline.scene import MeasuredFacade as MeasuredFacade
    from facade_jax.pipeline.scene import Scene as Scene
    from facade_jax.training.config_files import load_config as load_config
    from facade_jax.training.loop import train as train

__version__ = "0.5.0"

_MODULES = {
    "load": "pipeline.pipeline",
    "Pipeline": "pipeline.pipeline",
    "Parse": "inference.parse",
    "Scene": "pipeline.scene",
    "MeasuredFacade": "pipeline.scene",
    "Building": "pipeline.building",
    "MeasuredDistrict": "pipeline.district",
    "Pose": "city.poses",
    "Parser": "inference.parser",
    "Passes": "inference.passes",
    "MULTI_SCALE": "inference.passes",
    "Painter": "inpainting.painter",
    "complete": "inference.completion",
    "read_layout": "facade.layout",
    "read_footprints": "city.footprints",
    "predict": "jobs.predict",
    "predict_example": "jobs.example",
    "survey": "jobs.survey",
    "survey_example": "jobs.example",
    "inpaint": "jobs.inpaint",
    "reconstruct": "jobs.reconstruct",
    "refine": "jobs.refine",
    "evaluate": "jobs.evaluate",
    "check_dataset": "jobs.check",
    "occlude": "jobs.occlude",
    "train": "train",
    "load_config": "training.config_files",
    "keep_freed_memory": "heap",
    "FacadeError": "errors",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_MODULES[name]}")
    return module if name == "train" else getattr(module, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
