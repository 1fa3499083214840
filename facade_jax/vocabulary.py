"""What each class name is to a facade: its role. No other module judges a class by its name."""

import functools
import re
import unicodedata
from collections.abc import Collection, Sequence

# Letter case, accents, plurals and what parts the words of a name make no difference.
IGNORE = 255
"""The label, or occlusion value, of a pixel that is neither trained on nor scored."""

_NAMES = {
    "window": "window window-pane glazing",
    "door": "door entrance doorway front-door entrance-door garage garage-door screen-door",
    "balcony": "balcony loggia balcony-fence balcony-railing",
    "shop": "shop shop-front shop-window store store-front",
    "wall": "wall facade building house skyscraper tower hovel cladding brick plaster",
    "trim": """cornice sill window-sill lintel molding moulding pillar pilaster column arch ledge
        plinth quoin pediment gable parapet frieze trim frame window-frame door-frame blind
        shutter awning canopy gutter drain-pipe down-pipe air-conditioner vent""",
    "ornament": "deco decoration ornament",
    "railing": "railing balustrade banister bannister",
    "sign": "sign sign-board shop-sign trade-name",
    "roof": "roof",
    "chimney": "chimney",
    "sky": "sky cloud",
    "plant": "tree vegetation plant palm bush shrub hedge flower foliage",
    "vehicle": """car vehicle bus truck lorry van caravan trailer train tram on-rails motorcycle
        motorbike minibike scooter bicycle bike boat ship airplane other-vehicle wheeled-slow""",
    "person": """person people pedestrian human rider other-rider cyclist bicyclist motorcyclist
        animal ground-animal bird""",
    "fence": "fence gate guard-rail barrier",
    "furniture": """traffic-infrastructure non-building-infrastructure infrastructure pole
        pole-group utility-pole support street-light street-lamp lamp light traffic-light
        traffic-sign traffic-sign-frame traffic-cone billboard banner poster flag bench bike-rack
        cctv-camera fire-hydrant junction-box mailbox parking-meter booth phone-booth trash-can
        ashcan bin bollard fountain sculpture tent scaffolding object static dynamic""",
    "ground": """ground street road pavement sidewalk curb kerb curb-cut crosswalk bike-lane
        service-lane lane-marking marking parking pedestrian-area rail-track manhole catch-basin
        pothole path dirt-track runway floor stair stairway step terrain grass earth field land
        sand snow rock hill mountain water river lake sea bridge tunnel pier""",
    "other": """other background unlabelled unlabeled void none ego-vehicle car-mount
        rectification-border out-of-roi""",
}
_ROLES = {name.replace("-", ""): role for role, names in _NAMES.items() for name in names.split()}
UNKNOWN = "unknown"
"""The role of any other name. It is learnt and drawn, but is no part of a wall and hides none."""

WALLS, WINDOWS, DOORS = frozenset({"wall"}), frozenset({"window"}), frozenset({"door"})
ELEMENTS = WINDOWS | DOORS | {"balcony", "shop"}
IN_WALL = ELEMENTS | {"wall", "trim", "ornament", "railing", "sign"}
"""What a wall's gross area is made of."""
ROOFS = frozenset({"roof", "chimney"})
SURROUNDINGS = frozenset({"sky", "ground", "other"})
OCCLUDERS = frozenset({"plant", "vehicle", "person"})
STREET_FURNITURE = frozenset({"fence", "sign", "furniture"})
"""These may stand before a facade or be fixed to it, and one can often see through them."""
ORNATE = frozenset({"balcony", "railing", "fence", "ornament"})
"""Their ironwork or carving looks like twigs."""


def class_key(name: str) -> str:
    """The form in which class names are compared."""
    return unicodedata.normalize("NFC", name).strip().casefold()


@functools.cache
def role_of(name: str) -> str:
    # Mapillary writes "object--vehicle--bus" or "Crosswalk - Plain", and ADE20K "car;auto".
    for part in re.split(r"--| - |[,;(]", class_key(name).removeprefix("object--")):
        word = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", part)))
        for form in (
            word,
            word.removesuffix("s"),
            word.removesuffix("es"),
            re.sub("ies$", "y", word),
        ):
            if form in _ROLES:
                return _ROLES[form]
    return UNKNOWN


def may_be_loggia(name: str) -> bool:
    """Whether it names a whole balcony, which may hold a window, rather than its railing."""
    return role_of(name) == "balcony" and not re.search("fence|railing", class_key(name))


def classes_among(roles: Collection[str], classes: Sequence[str]) -> list[int]:
    """The indices of the classes that have one of these roles."""
    return [index for index, name in enumerate(classes) if role_of(name) in roles]
