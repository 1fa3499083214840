"""Random access, by stem, to the undecoded records of a TFDS dataset on disk."""

from pathlib import Path
from typing import Any, NamedTuple

from facade_jax.data.tfds.library import OWN_SPLIT_KEY, STEMS_KEY, import_tfds
from facade_jax.errors import FacadeError


class RawExample(NamedTuple):
    source: Path
    """The dataset's folder and the stem, for messages."""
    values: dict[str, Any]
    """Each feature's array, or for an image the bytes of its file."""


class RawDataset:
    def __init__(self, name: str, root: Path | str | None) -> None:
        tfds = import_tfds()
        builder = _find_builder(name, root)
        info = builder.info
        self.name: str = builder.name
        self.folder = Path(builder.data_dir)
        if not isinstance(info.features, tfds.features.FeaturesDict):
            raise FacadeError(f"{self.folder}: has no named features")
        self.features = dict(info.features.items())
        self._parser = tfds.core.example_parser.ExampleParserNp(info.features.get_serialized_info())
        try:
            self._splits = builder.as_data_source(
                deserialize_method=tfds.decode.DeserializeMethod.RAW_BYTES
            )
        except (NotImplementedError, ValueError) as error:
            raise FacadeError(
                f"{self.folder}: its records cannot be read at random; prepare the dataset with "
                "file_format='array_record'"
            ) from error

        metadata = dict((info.metadata or {}).items())
        self.are_ours = STEMS_KEY in metadata
        stems = metadata.get(STEMS_KEY) or {
            split: [f"{split}_{index:06}" for index in range(about.num_examples)]
            for split, about in info.splits.items()
        }
        self._places = {
            stem: (split, index) for split in stems for index, stem in enumerate(stems[split])
        }
        self.stems = tuple(sorted(self._places))
        has_own_split = metadata.get(OWN_SPLIT_KEY, True)
        self.parts = {split: tuple(stems[split]) for split in stems} if has_own_split else {}

    def read(self, stem: str) -> RawExample:
        split, index = self._places[stem]
        try:
            values = self._parser.parse_example(self._splits[split][index])
        except (RuntimeError, OSError, IndexError) as error:
            reason = " ".join(str(error).split())
            raise FacadeError(f"{self.folder}: cannot read {stem} ({reason})") from error
        return RawExample(self.folder / stem, values)


def _find_builder(name: str, root: Path | str | None) -> Any:
    """Looks only at files. `tfds.builder` would also look up generation code and the network."""
    tfds = import_tfds()
    folder = Path(root).expanduser() if root else None
    try:
        if folder and (folder / "dataset_info.json").exists():
            return tfds.builder_from_directory(folder)
        return tfds.core.read_only_builder.builder_from_files(name, data_dir=folder)
    except tfds.core.registered.DatasetNotFoundError as error:
        place = folder or "TFDS's default folder"
        raise FacadeError(f"{place}: holds no prepared TFDS dataset {name!r}") from error
    except (ValueError, OSError) as error:
        raise FacadeError(f"tfds:{name}: {str(error).splitlines()[0]}") from error
