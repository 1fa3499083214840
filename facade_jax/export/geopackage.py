"""A district's buildings as a GeoPackage, in the CRS of its footprints."""

from pathlib import Path

import numpy as np
import shapely

from facade_jax.city.district import BUILDING_COLUMNS, District
from facade_jax.city.outlines import valid_polygons
from facade_jax.files import replacing


def write_geopackage(path: Path, district: District) -> None:
    import pyogrio

    footprints, names = district.footprints, BUILDING_COLUMNS[1:]
    figures = np.array([[row[x] for x in names] for row in district.building_rows()], float).T
    columns = [
        np.nan_to_num(own).astype(np.int32) if name in ("storeys", "corrected_walls") else own
        for name, own in zip(names, figures, strict=True)
    ]
    polygons, owners = valid_polygons(shapely.from_wkb(footprints.outlines))
    shapes = np.full(len(footprints), None)
    shapely.multipolygons(polygons, indices=owners, out=shapes)
    with replacing(path) as draft:
        pyogrio.raw.write(
            draft,
            shapely.to_wkb(shapes),
            [np.array(footprints.ids, object), *columns],
            BUILDING_COLUMNS,
            field_mask=[None, *np.isnan(figures)],
            layer="buildings",
            driver="GPKG",
            geometry_type="MultiPolygon",
            crs=footprints.placement.crs.to_2d().to_wkt(),
            # GDAL before 3.7, as in older releases of QGIS, warns of any later version.
            dataset_options={"VERSION": "1.3"},
        )
