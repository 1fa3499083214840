"""A trained model as a folder: `model.safetensors` and `model.json`."""

import dataclasses
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from flax.traverse_util import flatten_dict, unflatten_dict
from safetensors.numpy import save

from facade_jax.cache import remembered_shapes
from facade_jax.errors import FacadeError
from facade_jax.files import read_json, replacing, write_json
from facade_jax.models.architectures import Variables, build_model, describe_model, variable_shapes
from facade_jax.models.base import BaseModel
from facade_jax.models.fusion import pattern_channels
from facade_jax.models.layers import FROZEN
from facade_jax.models.occlusion_parser import OcclusionParser
from facade_jax.models.rpcnet import CHANNELS
from facade_jax.weights.base import read_base
from facade_jax.weights.compact import Storage, packed, unpack
from facade_jax.weights.guards import check_inside, check_numbers
from facade_jax.weights.normalisation import Normalisation
from facade_jax.weights.tensors import check_shapes, checksum, read_tensors

FORMAT_VERSION = 3
"""Version 2 added `base`, `opening_size` and `plug_in`; 3 added `whole_photos` and int8 kernels."""
BUNDLED = "facade"
"""The name of the model that ships with the package."""
WEIGHTS_FILE, DESCRIPTION_FILE = "model.safetensors", "model.json"
BUNDLED_FOLDER = Path(__file__).parent / "bundled"
COMPLETION_FOLDER = Path(__file__).parent / "bundled_completion"
INPAINTER_FOLDER = Path(__file__).parent / "bundled_inpainter"


@dataclasses.dataclass(frozen=True)
class SavedModel:
    model: BaseModel
    variables: Variables
    normalisation: Normalisation
    tile: tuple[int, int]
    """The height and width of the crops that it was trained on."""
    heights: tuple[int, int]
    """The lowest and the highest photo that it was trained on."""
    training: dict[str, Any] = dataclasses.field(default_factory=dict)
    """The dataset, the photos and the steps."""
    opening_size: float = 0
    """If set, a photo is scaled so that a facade's windows are about this many pixels across."""
    plug_in: dict[str, Any] = dataclasses.field(default_factory=dict)
    """The `iterations` and `fusion` of the shipped completion, if that is to follow the model."""
    whole_photos: bool = False
    """Whether a photo is stretched to fill one tile, in place of being scaled to `heights`."""

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.classes

    @property
    def seen_photos(self) -> frozenset[str]:
        """Each photo that it, or a model that it started from, was trained on, as DATASET/STEM."""
        own = qualified(self.training.get("dataset", ""), self.training.get("photos", ()))
        return own.union(self.training.get("earlier_photos", ()))

    def seen_among(self, dataset: str, stems: Iterable[str]) -> set[str]:
        seen = self.seen_photos
        return {stem for stem in stems if qualified(dataset, [stem]) <= seen}

    def fingerprint(self) -> str:
        """Changes with the weights, and with any setting."""
        settings = dataclasses.replace(self, variables={}, training={})
        return repr((checksum(flatten_dict(self.variables)), settings))

    def write(self, folder: Path, base: str | None = None, storage: Storage = "float32") -> None:
        """Given the `base` of the frozen kernels, writes only the rest."""
        tensors = flatten_dict(self.variables, sep="/")
        tensors = {name: x for name, x in tensors.items() if not (base and _is_frozen(name))}
        with replacing(folder / WEIGHTS_FILE) as draft:
            draft.write_bytes(save(packed(tensors, storage)))
        description = {
            "format_version": FORMAT_VERSION,
            "model": describe_model(self.model),
            "classes": self.classes,
            "normalisation": self.normalisation._asdict(),
            "window": self.tile,
            "heights": self.heights,
            "opening_size": self.opening_size,
            "whole_photos": self.whole_photos,
            "plug_in": self.plug_in,
            "base": base,
            "training": self.training,
        }
        if isinstance(self.model, OcclusionParser):
            channels = pattern_channels(self.model.repeats_as or self.classes)
            description["repeats_as"] = [CHANNELS[channel] for channel in channels]
        write_json(folder / DESCRIPTION_FILE, description)


def qualified(dataset: str, stems: Iterable[str]) -> frozenset[str]:
    """The stems as DATASET/STEM, which those of the joined datasets already are."""
    is_joined = dataset in ("facades", "worldwide", "model_labelled")
    return frozenset(stem if is_joined else f"{dataset}/{stem}" for stem in stems)


def find_saved_model(folder: Path) -> Path | None:
    """The model in `folder`, which may also be the working folder of its training run."""
    return next((f for f in (folder, folder / "model") if (f / DESCRIPTION_FILE).is_file()), None)


def model_folder(name: Path | str) -> Path:
    """BUNDLED names the bundled model, unless a saved model is in a folder of that name."""
    folder = Path(name).expanduser()
    return BUNDLED_FOLDER if str(name) == BUNDLED and not find_saved_model(folder) else folder


def weights_file(name: Path | str | None) -> Path:
    folder = BUNDLED_FOLDER if name is None else model_folder(name)
    return (find_saved_model(folder) or folder) / WEIGHTS_FILE


def read_saved_model(
    folder: Path | str, base: Path | str | None = None, **settings: Any
) -> SavedModel:
    """`settings` replace those of the model's fields that its weights do not depend on.

    `base` is a folder to take the frozen kernels from, for a model that was saved without them.
    """
    root = model_folder(folder)
    if (found := find_saved_model(root)) is None:
        fault = f"not a saved model, since there is no {DESCRIPTION_FILE} in it"
        raise FacadeError(f"{folder}: {fault}")
    check_inside(path := found / DESCRIPTION_FILE, root)
    check_inside(found / WEIGHTS_FILE, root)
    description = read_json(path)
    try:
        if (version := description["format_version"]) > FORMAT_VERSION:
            raise FacadeError(f"{path}: format version {version} needs a newer facade-jax")
        classes = tuple(map(str, description["classes"]))
        mean, deviation = (tuple(description["normalisation"][k]) for k in Normalisation._fields)
        (height, width), (lowest, highest) = description["window"], description["heights"]
        plug_in = {k: settings.pop(k, x) for k, x in dict(description.get("plug_in", {})).items()}
        check_numbers(path, description)
        model = build_model(description["model"] | settings, classes, (height, width))
        if isinstance(model, OcclusionParser):
            # One without this record was trained when RPCNet knew no synonyms.
            names = [name.casefold() for name in description.get("repeats_as", classes)]
            if len(names) != len(classes):
                raise FacadeError(f"{path}: repeats_as does not fit the model's classes")
            known = (name if name in CHANNELS else CHANNELS[0] for name in names)
            model = model.clone(repeats_as=tuple(known))
        training = dict(description["training"])
        opening_size = float(description.get("opening_size", 0))
        whole_photos = bool(description.get("whole_photos"))
        tensors = read_tensors(found / WEIGHTS_FILE)
        unpack(tensors)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise FacadeError(f"{path}: damaged ({type(error).__name__}: {error})") from error

    try:
        shapes = remembered_shapes(model, lambda: flatten_dict(variable_shapes(model), sep="/"))
    except (TypeError, ValueError, ArithmeticError, LookupError) as error:
        raise FacadeError(
            f"{path}: describes no model that can be built ({type(error).__name__})"
        ) from error
    if stated_base := description.get("base"):
        frozen = {name: shape for name, shape in shapes.items() if _is_frozen(name)}
        tensors |= read_base(str(stated_base), base, frozen)
    check_shapes(tensors, shapes, found)
    variables = unflatten_dict(tensors, sep="/")
    normalisation = Normalisation(mean, deviation)
    sizes = (height, width), (lowest, highest)
    return SavedModel(
        model, variables, normalisation, *sizes, training, opening_size, plug_in, whole_photos
    )


def _is_frozen(name: str) -> bool:
    return name.startswith(f"{FROZEN}/")
