"""The pretrained kernels that a compact model leaves out."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from facade_jax.errors import FacadeError
from facade_jax.weights.hub import FILES, REVISIONS, hub_folder
from facade_jax.weights.tensors import Tensors, check_shapes, read_tensors
from facade_jax.weights.vit import convert_vit, fit_to_shape

FOLDER_VARIABLE = "FACADE_JAX_BASE"


def read_base(repository: str, folder: Path | str | None, shapes: Mapping[str, Any]) -> Tensors:
    """From `folder`, or the one that FOLDER_VARIABLE names, or else from the hub."""
    # A model from a stranger must not choose what is read or downloaded.
    if repository not in REVISIONS:
        raise FacadeError(f"the model's base, {repository!r}, needs a newer facade-jax")
    folder = folder or os.environ.get(FOLDER_VARIABLE)
    try:
        found = Path(folder).expanduser() if folder else hub_folder(repository)
    except FacadeError as error:
        address = f"https://huggingface.co/{repository}/resolve/{REVISIONS[repository]}/{FILES[0]}"
        raise FacadeError(
            f"the model needs {repository}, which could not be downloaded; save {address} "
            f"in a folder, and set {FOLDER_VARIABLE} to that folder"
        ) from error
    if folder and not (found / FILES[0]).is_file():
        raise FacadeError(
            f"{found}: not a folder with the {FILES[0]} of {repository}; check {FOLDER_VARIABLE}"
        )
    tensors = convert_vit(read_tensors(found / FILES[0]))
    stored = {name: "params/" + name.partition("/")[2] for name in shapes}
    fitted = {
        name: fit_to_shape(name, tensors[stored[name]], wanted.shape)
        for name, wanted in shapes.items()
        if stored[name] in tensors
    }
    check_shapes(fitted, shapes, f"{found}, which should hold {repository}")
    return fitted
