// What is special to a district. `city/district.py` makes the same rows.

import { checkOf } from "report/counting.js";
import { data, items } from "report/data.js";
import { metres, percent, some } from "report/dom.js";
import { rounded } from "report/numbers.js";

export const byBuilding = Map.groupBy(items, ({ about }) => about.building);
export const wallOf = ({ about, base }) => data.buildings[about.building].walls[base.wall - 1];

/** Before they are rounded. */
function measuresOf(item) {
  const { about, base, correction, counted } = item;
  if (correction?.review === "rejected") {
    return { ratio: null, storeys: null, height: wallOf(item)[3] };
  }
  const { ratio, height } = counted ?? about;
  return {
    ratio,
    storeys: correction?.storeys ?? base.storeys,
    height: correction?.height ?? height,
  };
}

/** The median over the walls' length. */
function typical(walls, name) {
  const known = walls.filter((x) => x[name] != null).sort((a, b) => a[name] - b[name]);
  const half = known.reduce((sum, { length }) => sum + length, 0) / 2;
  let passed = 0;
  for (const wall of known) {
    passed += wall.length;
    if (passed >= half) return wall[name];
  }
  return null;
}

/** Its figures in `buildings.csv`, from all its seen walls or from some. */
export function buildingRow(building, seen = byBuilding.get(building)) {
  const walls = data.buildings[building].walls.map(([, , length, height]) => ({ length, height }));
  for (const item of seen) {
    Object.assign(walls[item.base.wall - 1], measuresOf(item));
  }
  const usual = typical(walls, "height");
  let [windows, gross] = [0, 0];
  for (const { ratio, length, height } of walls.filter((x) => x.ratio != null)) {
    const area = length * (height || usual || 1);
    windows += ratio * area;
    gross += area;
  }
  return {
    window_wall_ratio: gross ? rounded(windows / gross, 4) : null,
    storeys: typical(walls, "storeys"),
    height_m: rounded(usual, 2),
  };
}

export default {
  title: "District survey",
  noun: "wall",
  file: "walls",
  columns: [
    ["window_wall_ratio", "Ratio", percent],
    ["storeys", "Storeys"],
    ["seen_share", "Seen", percent, "wide"],
  ],
  figures: [
    ["window_wall_ratio", "Window to wall", percent],
    ["seen_share", "Seen plainly", percent],
    ["views", "Views"],
    ["storeys", "Storeys"],
    ["height_m", "Height", metres],
    ["length_m", "Length", metres],
    ["azimuth", "Faces", (degrees) => `${Math.round(degrees)}°`],
  ],
  doubts: {
    no_facade: "Its views show too little of a wall there, so it has no measures.",
    cut_off: "No view shows its eaves.",
    partly_seen: "Less than half of it is seen plainly.",
    views_differ: "Its views show different windows, so one may be of another building.",
    rough_pose: "No photo's lines and edges confirmed its camera's pose.",
    assumed_lens: "The cameras' focal length is not known.",
    party_wall: "Another building stands against it.",
  },
  nameHeading: "Building",
  name: ({ base }) => `${base.building_id}, wall ${base.wall}`,
  where(counted) {
    const count = new Set(counted.map(({ about }) => about.building)).size;
    return `on ${count.toLocaleString("en")} of ${some(data.building_count, "building")}`;
  },
  detailsFile: ({ about }) => about.details,
  kin: (item) => [item],

  rowOf(item) {
    const { ratio, storeys, height } = measuresOf(item);
    const figures = { window_wall_ratio: rounded(ratio, 4), storeys, height_m: rounded(height, 2) };
    return { ...item.base, ...figures, ...checkOf(item) };
  },

  counted({ areas, wall }, { subject, about }) {
    const [rows, found] = [wall, subject.wall].map(([, top, , bottom]) => bottom - top);
    return {
      ratio: areas.gross ? areas.windows / areas.gross : null,
      height: rows === found ? about.foundHeight : rows / subject.frame[0],
    };
  },

  csvColumns: () => data.names,
};
