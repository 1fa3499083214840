// What is special to a survey of photos. `facade/measures.py` makes the same rows.

import { checkOf } from "report/counting.js";
import { data, items } from "report/data.js";
import { metres, percent, some } from "report/dom.js";
import { ratio, rounded } from "report/numbers.js";
import { countStoreys, estimatedHeight, frontDoor } from "report/storeys.js";

const COUNTS = { windows: "window", doors: "door", balconies: "balcony", shops: "shop" };
const METRIC = ["height_m", "width_m", "wall_area_m2", "window_area_m2", "shop_area_m2"];
const LEAST_SEEN = 0.1;
const UNMEASURED = ["photo", "facade", "latitude", "longitude", "heading", "flags"];
const byPhoto = Map.groupBy(items, ({ base }) => base.photo);
const squareMetres = (area) => `${area.toFixed(1)} m²`;
const roughInterval = (low, row) => `${Math.floor(100 * low)}–${Math.ceil(100 * row.ratio_high)}%`;
const interval = (low, row) => `${percent(low)} to ${percent(row.ratio_high)}`;

function rowOf(item) {
  const { base, about, correction } = item;
  if (!item.subject) return base;
  const row = { ...base, ...item.counted?.figures };
  if (correction?.review === "rejected") {
    for (const name of data.names) if (!UNMEASURED.includes(name)) row[name] = null;
    return Object.assign(row, checkOf(item));
  }
  // The interval is that of the model's figure, and not of a person's.
  const isDrawn = correction?.wall || correction?.removed || correction?.added;
  if (!isDrawn && about.interval) [row.ratio_low, row.ratio_high] = about.interval;
  row.storeys = correction?.storeys ?? row.storeys;
  const sizesOf = (own) => own.counted?.sizes ?? own.about.sizes;
  const largest = byPhoto.get(base.photo).find((own) => own.about.plane === about.plane);
  const heightOf = (own) => own.correction?.height ?? own.about.ownHeight;
  const yardstick = heightOf(item) ? item : largest;
  const given = (heightOf(yardstick) ?? about.height ?? 0) / sizesOf(yardstick)[0];
  const sizes = sizesOf(item);
  const pixel = given || estimatedHeight(row.storeys, sizes[0], sizes[5]) / sizes[0];
  for (const [at, name] of METRIC.entries()) {
    const value = sizes[at] === null ? null : sizes[at] * (at < 2 ? pixel : pixel ** 2);
    row[given ? name : `estimated_${name}`] = rounded(value, given ? 2 : 1);
  }
  return Object.assign(row, checkOf(item));
}

export default {
  title: "Facade survey",
  noun: "facade",
  file: "facades",
  columns: [
    ["window_wall_ratio", "Ratio", percent],
    ["ratio_low", "Interval", roughInterval, "wide"],
    ["storeys", "Storeys"],
    ["hidden_share", "Hidden", percent, "wide"],
  ],
  figures: [
    ["window_wall_ratio", "Window to wall", percent],
    ["ratio_low", "90% interval", interval],
    ["visible_window_wall_ratio", "Of the visible part", percent],
    ["hidden_share", "Hidden", percent],
    ["shop_wall_ratio", "Shop fronts", percent],
    ["glazing_ratio", "With shop fronts", percent],
    ["windows", "Windows"],
    ["storeys", "Storeys"],
    ["height_m", "Height", metres],
    ["width_m", "Width", metres],
    ["window_area_m2", "Window area", squareMetres],
    ["estimated_height_m", "Height, estimated", metres],
    ["estimated_width_m", "Width, estimated", metres],
    ["estimated_window_area_m2", "Window area, estimated", squareMetres],
  ],
  doubts: {
    no_facade: "No facade with windows was found.",
    cut_off: "The wall runs out of the photo, so storeys may be missing.",
    too_oblique: "The wall is seen too obliquely to measure well.",
    askew: "The wall could not be rectified. Give its corners.",
    too_small: "The windows are too small in the photo to measure well.",
    mostly_hidden: "Most of the wall is hidden, so its windows are largely inferred.",
    assumed_lens: "The lens is unknown, so widths and square metres are rough.",
    uncertain: "The ratio's interval is wide. Check the windows and the wall's outline.",
    possible_row: "This may be several buildings.",
  },
  nameHeading: "Photo",
  name: ({ base: { photo, facade } }) =>
    byPhoto.get(photo).length > 1 ? `${photo}, facade ${facade}` : photo,
  where: (counted) => `in ${some(new Set(counted.map(({ base }) => base.photo)).size, "photo")}`,
  detailsFile: ({ about }) => about.hasDetails && `${about.files}.report.js`,

  /** The items whose rows follow from this one's correction. */
  kin: (item) => byPhoto.get(item.base.photo),
  rowOf,

  counted({ areas, elements, floors, columns, wall: [left, top, right, bottom] }) {
    const rows = floors.map(([high, low]) => [bottom - low, bottom - high]);
    const spansOf = (...kinds) =>
      elements
        .filter((x) => kinds.includes(x.kind))
        .map(({ box }) => [bottom - box[3], bottom - box[1]]);
    const ifShown = (value) => (areas.visibleGross > LEAST_SEEN * areas.gross ? value : null);
    const figures = {
      window_wall_ratio: ifShown(ratio(areas.windows, areas.gross)),
      visible_window_wall_ratio: ifShown(ratio(areas.visibleWindows, areas.visibleGross)),
      shop_wall_ratio: ifShown(ratio(areas.shops, areas.gross)),
      glazing_ratio: ifShown(ratio(areas.windows + areas.shops, areas.gross)),
      hidden_share: ratio(areas.gross - areas.visibleGross, areas.gross),
      floors: floors.length,
      columns: columns.length,
      storeys: countStoreys(rows, spansOf("door", "shop"), bottom - top),
    };
    for (const [name, kind] of Object.entries(COUNTS)) {
      figures[name] = elements.filter((own) => own.kind === kind).length;
    }
    const glass = [areas.windows, areas.shops].map(ifShown);
    const [, door] = frontDoor(spansOf("door"));
    return { figures, sizes: [bottom - top, right - left, areas.gross, ...glass, door] };
  },

  csvColumns() {
    const hasMetres = items.some(({ about, row }) => about.hasHeight || row.height_m);
    return data.names.filter((name) => hasMetres || !METRIC.includes(name));
  },
};
