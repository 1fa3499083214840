"""Applying the report's corrections to a district's walls."""

import numpy as np

from facade_jax.city.correcting import as_facade, corrected_wall, reviewed_wall
from facade_jax.city.district import District
from facade_jax.city.looking import Streets
from facade_jax.export.district_report import Reviewed
from facade_jax.facade.corrections import read_corrections, subject_of
from facade_jax.jobs.checking import Desk
from facade_jax.jobs.runner.record import Record
from facade_jax.jobs.saved_views import ends_of, wall_at
from facade_jax.pipeline.district import MeasuredDistrict


def checked_district(
    record: Record, streets: Streets, found: District
) -> tuple[MeasuredDistrict, Reviewed]:
    """A wall is known by its ends, so its corrections outlast a change of the footprints' ids."""
    footprints, desk = found.footprints, Desk(read_corrections(record.folder))
    ends = ends_of(footprints, np.array(list(found.measured), int))
    keys = {
        wall: ",".join(f"{x:.7f}" for x in own)
        for wall, own in zip(found.measured, ends, strict=True)
    }
    for key in list(desk.waiting):
        if (wall := _wall_of(key, streets)) in keys:
            desk.rekey(key, keys[wall])
    redrawn, final, subjects, corrections = dict(found.measured), dict(found.measured), {}, {}
    for wall, measures in found.measured.items():
        facade = as_facade(measures, footprints.walls.lengths[wall])
        subjects[wall] = subject_of(keys[wall], facade)
        if not (correction := desk.take(keys[wall], [subjects[wall]]).get(0)):
            continue
        if correction.is_drawn and not measures.drawing:
            desk.give_back(correction)
            continue
        corrections[wall], redrawn[wall] = correction, corrected_wall(measures, facade, correction)
        final[wall] = reviewed_wall(redrawn[wall], correction)
    reviewed = Reviewed(District(footprints, redrawn), found, subjects, corrections, desk.close())
    return MeasuredDistrict(footprints, final), reviewed


def _wall_of(key: str, streets: Streets) -> int | None:
    try:
        ends = np.array(key.split(","), float).reshape(4)
    except ValueError:  # A photo's key.
        return None
    return wall_at(ends.tolist(), streets) if (abs(ends) <= (90, 180, 90, 180)).all() else None
