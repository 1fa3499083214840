// What is special to a survey of photos. `facade/measures.py` makes the same rows.

import { checkOf } from "report/counting.js";
import { data, items } from "report/data.js";
import { metres, percent, some } from "report/dom.js";
import { ratio, rounded } from "report/numbers.js";
import { countStoreys } from "report/storeys.js";

const COUNTS = { windows: "window", doors: "door", balconies: "balcony", shops: "shop" };
const METRIC = ["height_m", "width_m", "wall_area_m2", "window_area_m2", "shop_area_m2"];
const UNMEASURED = ["photo", "facade", "latitude", "longitude", "heading", "flags"];
const byPhoto = Map.groupBy(items, ({ base }) => base.photo);
const squareMetres = (area) => `${area.toFixed(1)} m²`;

function rowOf(item) {
  const { base, about, correction } = item;
  if (!item.subject) return base;
  const row = { ...base, ...item.counted?.figures };
  if (correction?.review === "rejected") {
    for (const name of data.names) if (!UNMEASURED.includes(name)) row[name] = null;
    return Object.assign(row, checkOf(item));
  }
  row.storeys = correction?.storeys ?? row.storeys;
  const sizesOf = (own) => own.counted?.sizes ?? own.about.sizes;
  const largest = byPhoto.get(base.photo).find((own) => own.about.plane === about.plane);
  const yardstick = correction?.height ? item : largest;
  const pixel = (yardstick.correction?.height ?? about.height ?? 0) / sizesOf(yardstick)[0];
  for (const [at, name] of pixel ? METRIC.entries() : []) {
    row[name] = rounded(sizesOf(item)[at] * (at < 2 ? pixel : pixel ** 2), 2);
  }
  return Object.assign(row, checkOf(item));
}

export default {
  title: "Facade survey",
  noun: "facade",
  file: "facades",
  columns: [
    ["window_wall_ratio", "Ratio", percent],
    ["windows", "Windows", String, "wide"],
    ["storeys", "Storeys"],
    ["hidden_share", "Hidden", percent, "wide"],
  ],
  figures: [
    ["window_wall_ratio", "Window to wall", percent],
    ["visible_window_wall_ratio", "Of the visible part", percent],
    ["hidden_share", "Hidden", percent],
    ["shop_wall_ratio", "Shop fronts", percent],
    ["windows", "Windows"],
    ["storeys", "Storeys"],
    ["height_m", "Height", metres],
    ["width_m", "Width", metres],
    ["window_area_m2", "Window area", squareMetres],
  ],
  doubts: {
    no_facade: "No facade with windows was found.",
    cut_off: "The wall reaches the photo's edge, so part of it may be missing.",
    too_oblique: "The wall is seen too obliquely to measure well.",
    askew: "The wall could not be rectified. Give its corners.",
    too_small: "The windows are too small in the photo to measure well.",
    mostly_hidden: "Most of the wall is hidden, so its windows are largely inferred.",
    assumed_lens: "The lens is unknown, so widths and square metres are rough.",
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
    const rows = floors.map((span) => span.map((y) => bottom - y));
    const figures = {
      window_wall_ratio: ratio(areas.windows, areas.gross),
      visible_window_wall_ratio: ratio(areas.visibleWindows, areas.visibleGross),
      shop_wall_ratio: ratio(areas.shops, areas.gross),
      hidden_share: ratio(areas.gross - areas.visibleGross, areas.gross),
      floors: floors.length,
      columns: columns.length,
      storeys: countStoreys(rows, bottom - top),
    };
    for (const [name, kind] of Object.entries(COUNTS)) {
      figures[name] = elements.filter((own) => own.kind === kind).length;
    }
    return {
      figures,
      sizes: [bottom - top, right - left, areas.gross, areas.windows, areas.shops],
    };
  },

  csvColumns() {
    const hasMetres = items.some(({ about, row }) => about.height || row.height_m);
    return data.names.filter((name) => hasMetres || !METRIC.includes(name));
  },
};
