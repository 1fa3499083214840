"""Outlines from GeoJSON, GeoPackage and Shapefile, through GDAL."""

import codecs
import warnings
from pathlib import Path
from typing import Any

import shapely

from facade_jax.city.outlines import Outlines, checked_ids, no_such_field
from facade_jax.errors import FacadeError, check_choice, name_some


def read_gis_file(path: Path, id_field: str, layer: str | None) -> Outlines:
    import pyogrio

    try:
        # GDAL remarks on faults for which the checks here have their own messages.
        with warnings.catch_warnings(action="ignore"):
            return _read(path, id_field, layer)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        reason = " ".join(str(error).split()).partition("; It might help")[0]
        raise FacadeError(f"not readable as footprints ({reason})") from error
    except UnicodeDecodeError as error:
        raise FacadeError("its text is not UTF-8; save it again as UTF-8") from error


def _read(path: Path, id_field: str, layer: str | None) -> Outlines:
    import pyogrio

    is_json = path.suffix.lower().endswith("json")
    options: dict[str, Any] = {"DATE_AS_STRING": "YES"} if is_json else {}
    # GeoJSON has one layer, and GDAL reads the whole file each time that it is opened.
    options["layer"] = None if is_json else _layer(path, layer)
    about, numbers, shapes, columns = pyogrio.raw.read(
        path, columns=[id_field], force_2d=True, return_fids=True, **options
    )
    if shapes is None or not len(shapes):
        raise FacadeError("it holds no footprints")
    values = columns[0].tolist() if columns else None
    if values is None and is_json and id_field == "id":
        values = _feature_ids(path)
    if values is None:
        info = pyogrio.read_info(path, **options)
        fields = [*info["fields"], *filter(None, [info["fid_column"]])]
        if not (alike := [x for x in fields if x.casefold() == id_field.casefold()]):
            raise no_such_field(id_field, list(dict.fromkeys(fields)))
        if alike[0] != id_field:
            return _read(path, alike[0], layer)
        values = numbers.tolist()
    outlines = shapely.from_wkb(shapes, on_invalid="fix")
    return Outlines(checked_ids(values, id_field), outlines, about["crs"])


def _layer(path: Path, chosen: str | None) -> str:
    import pyogrio

    kinds = dict(pyogrio.list_layers(path).tolist())
    if chosen is not None:
        check_choice("the layer", chosen, kinds)
        return chosen
    flat = [x for x, kind in kinds.items() if kind and "Point" not in kind and "Line" not in kind]
    if len(flat) > 1:
        raise FacadeError(f"it has the layers {name_some(flat, 12)}; choose one with --layer")
    if not flat:
        raise FacadeError("it has no layer of polygons")
    return flat[0]


def _feature_ids(path: Path) -> list[Any] | None:
    """GDAL makes up a feature's number where it lacks or repeats, so the file is asked."""
    import ijson

    with path.open("rb") as file:
        file.seek(3 * (file.read(3) == codecs.BOM_UTF8))
        try:
            ids = [x.get("id") for x in ijson.items(file, "features.item") if isinstance(x, dict)]
        except ijson.JSONError as error:
            raise FacadeError(f"not valid JSON ({str(error).splitlines()[0]})") from error
    return ids if any(x is not None for x in ids) else None
