"""Reading a whole dataset, to report what it holds and all that is wrong with it."""

import dataclasses
import itertools
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from facade_jax.data.datasets import Dataset, open_dataset
from facade_jax.data.datasets.faults import collecting_faults
from facade_jax.data.example import label_counts
from facade_jax.data.splits import split_dataset
from facade_jax.errors import FacadeError
from facade_jax.imaging.duplicates import look_alikes, mark_of
from facade_jax.imaging.image_files import write_image
from facade_jax.imaging.pictures import contact_sheet, thumbnail
from facade_jax.jobs.runner import claim, output_folder, publishing
from facade_jax.threads import map_photos

SHEET, SHOWN, LISTED = "contact_sheet.jpg", 30, 20


@dataclasses.dataclass(frozen=True)
class Report:
    """What `check_dataset` found."""

    pairs: dict[str, int]
    """The sound photos in each part."""
    sizes: dict[str, int]
    """The photos of each width x height."""
    class_shares: dict[str, float]
    """In percent of all pixels, with those that have no label last."""
    class_photos: dict[str, int]
    """How many photos show each class."""
    faults: list[str]
    """A line for each file that cannot be used."""
    duplicates: list[str]
    """A line for each photo that looks the same as one in another part."""
    sheet: str | None
    """The contact sheet's path."""

    def __str__(self) -> str:
        parts = ", ".join(f"{part} {count}" for part, count in self.pairs.items())
        lines = [f"{sum(self.pairs.values())} sound photos: {parts}".removesuffix(": ")]
        if by_area := sorted(self.sizes, key=lambda x: np.prod(list(map(int, x.split("x"))))):
            ends = " to ".join(dict.fromkeys([by_area[0], by_area[-1]]))
            lines.append(f"Sizes: {ends}" + f", {len(by_area)} different" * (len(by_area) > 1))
        if self.class_shares:
            width = max(map(len, self.class_shares))
            lines.append(f"\n{'':{width}}  Pixels  Photos")
            for name, share in self.class_shares.items():
                lines.append(f"{name:{width}} {share:6.2f}% {self.class_photos[name]:7}")
        for title, found in ("Faults", self.faults), ("Duplicates across parts", self.duplicates):
            lines += [f"\n{title}: {len(found) or 'none'}", *(f"  {x}" for x in found[:LISTED])]
            if len(found) > LISTED:
                lines.append(f"  and {len(found) - LISTED} more, which --json lists")
        if self.sheet:
            lines.append(f"\nContact sheet: {self.sheet}")
        return "\n".join(lines)


class _Seen(NamedTuple):
    size: str
    counts: np.ndarray
    mark: bytes
    picture: np.ndarray | None


def check_dataset(
    dataset: str,
    data: Path | str | None = None,
    out: Path | str | None = None,
    *,
    split_file: Path | str | None = None,
    split: str | None = None,
) -> Report:
    """Reads every photo and label. With `out`, it draws some of them there on a contact sheet."""
    sheet = Path(out).expanduser() / SHEET if out else None
    if out:
        with output_folder(out) as record:
            claim(record, "check", [SHEET])
    with collecting_faults() as faults:
        try:
            whole = open_dataset(dataset, data, may_be_empty=True)
            parts = dict(whole.parts) or {"all": whole.stems}
            if split_file or split:
                train, _, test = split_dataset(whole, split_file, split)
                parts = {"train": train.stems, "test": test.stems}
        except FacadeError as error:
            if not faults:
                raise
            # It may only follow from the faults, so it must not hide them.
            return Report({}, {}, {}, {}, [*faults, str(error)], [], None)

    sizes, marks, pictures = Counter[str](), {}, {}
    pixels, photos = np.zeros((2, 256), int)
    for stem, seen in _read_all(whole, faults):
        sizes[seen.size] += 1
        pixels, photos, marks[stem] = pixels + seen.counts, photos + (seen.counts > 0), seen.mark
        if seen.picture is not None:
            pictures[stem] = seen.picture
    if out and pictures:
        drawn = Image.fromarray(contact_sheet(pictures, whole.classes))
        with output_folder(out) as record, publishing(record, "check") as drafts:
            write_image(drafts(SHEET), drawn, quality=90)

    if not (marks or faults):
        raise FacadeError(f"{data}: holds no photos of the {dataset} dataset")
    names = [*whole.classes, *map(" or ".join, whole.unions)]
    places = dict(zip(names, itertools.count())) | ({"(no label)": 255} if names else {})
    by_part = {part: {x: marks[x] for x in stems if x in marks} for part, stems in parts.items()}
    duplicates = [
        f"{name} of {first} looks the same as {other} of {second}"
        for first, second in itertools.combinations(by_part, 2)
        for name, other in look_alikes(by_part[first], by_part[second])
    ]
    if len(whole.classes) > 1 and np.count_nonzero(pixels[:255]) == 1:
        faults.append(f"every labelled pixel is {names[pixels[:255].argmax()]}")
    return Report(
        {part: len(own) for part, own in by_part.items()},
        dict(sizes.most_common()),
        {name: round(100 * pixels[at] / max(1, pixels.sum()), 4) for name, at in places.items()},
        {name: int(photos[at]) for name, at in places.items()},
        faults,
        duplicates,
        str(sheet) if sheet and pictures else None,
    )


def _read_all(dataset: Dataset, faults: list[str]) -> Iterator[tuple[str, _Seen]]:
    shown = set(dataset.sample(SHOWN))

    def read(stem: str) -> _Seen | FacadeError:
        try:
            photo, labels, _ = dataset.example(stem)
        except FacadeError as error:
            return error
        counts = label_counts(labels)
        picture = thumbnail(photo, labels, dataset.classes) if stem in shown else None
        return _Seen(f"{photo.shape[1]}x{photo.shape[0]}", counts, mark_of(photo), picture)

    for stem, seen in map_photos("checking", read, dataset.stems):
        if isinstance(seen, FacadeError):
            faults.append(str(seen))
        else:
            yield stem, seen
