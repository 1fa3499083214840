"""The pipeline that a job runs on."""

from pathlib import Path
from typing import Any

from facade_jax.errors import FacadeError
from facade_jax.pipeline.pipeline import Pipeline, load

ModelOrPipeline = Pipeline | Path | str | None
"""A saved model's folder, None for the default model, or what `load` returned."""

_last: dict[str, Any] = {}


def pipeline_of(model: ModelOrPipeline, **options: Any) -> Pipeline:
    """The last one that was loaded serves again, unless its files or the options have changed."""
    options = {name: value for name, value in options.items() if value is not None}
    if isinstance(model, Pipeline):
        if options:
            raise FacadeError(f"the pipeline is already loaded, so give {min(options)} to `load`")
        return model
    folders = [Path(x).expanduser() for x in (model, options.get("generator")) if x]
    files = (x for folder in folders for at in ("model.*", "model/*") for x in folder.glob(at))
    key = [(file.resolve(), file.stat().st_ctime_ns) for file in files], model, options
    if _last.get("key") != repr(key):
        _last.clear()  # Its memory is free before the next is loaded.
        pipeline = load(model, **options)
        _last.update(key=repr(key), pipeline=pipeline)
        return pipeline
    return _last["pipeline"]
