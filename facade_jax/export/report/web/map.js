// A district's footprints, coloured by their figures, and the chosen building's walls.

import { data } from "report/data.js";
import { $, element, metres, percent, shape, some } from "report/dom.js";
import { addressOf, doubtOf, go, isListed, listing } from "report/listing.js";
import { Pane } from "report/pane.js";
import { buildingRow, byBuilding, wallOf } from "report/walls.js";

const SCALES = { window_wall_ratio: [0, 0.4, (x) => `${100 * x}%`], storeys: [1, 8, String] };
const [LOW, HIGH] = ["#f7e27a", "#1d3f9e"];
const MARGIN = 12;
const STEPS = 28;
const line = ([x1, y1, x2, y2]) => `M${x1} ${-y1}L${x2} ${-y2}`;
const lines = (items) => items.map((item) => line(wallOf(item)[0])).join("");
const outlines = data.buildings?.map(outline);
// A path for each shade, since a path for each of thousands of buildings is slow to recolour.
const shades = [null, ...Array(STEPS + 1).keys()].map((step) => {
  const fill = `fill: color-mix(in oklch, ${HIGH} ${(100 * step) / STEPS}%, ${LOW})`;
  return shape("path", { class: "footprint surveyed", style: step === null ? "" : fill });
});
const remembered = new Map();
const [doubtful, current] = ["doubtful", "current"].map((x) => shape("path", { class: x }));
let pane;

function outline({ walls }) {
  const rings = Map.groupBy(walls, ([, ring]) => ring).values();
  return [...rings].map((ring) => `M${ring.map(([[x, y]]) => `${x} ${-y}`).join("L")}Z`).join("");
}

export function drawMap() {
  $("#district").hidden = $("#building").hidden = false;
  pane = new Pane($("#map"), "A map of the buildings. The table lists the same walls.");
  const points = data.cameras.map(([, , x, y]) => [x, y]);
  const dots = points.map((point) => line([...point, ...point]));
  for (const at of byBuilding.keys())
    for (const [feet] of data.buildings[at].walls) points.push(feet);
  const d = outlines.filter((_, at) => !byBuilding.has(at)).join("");
  pane.svg.append(shape("path", { class: "footprint", d }), ...shades);
  pane.svg.append(
    shape("path", { class: "moves", d: data.cameras.map(line).join("") }),
    shape("path", { class: "cameras", d: dots.join("") }),
    doubtful,
    current,
  );
  const [[left, width], [top, height]] = [([x]) => x, ([, y]) => -y].map((along) => {
    const sorted = Float64Array.from(points.length ? points : [[0, 0]], along).sort();
    return [sorted[0] - MARGIN, sorted.at(-1) - sorted[0] + 2 * MARGIN];
  });
  pane.fit([left, top, width, height]);
  pane.onclick = (point) => {
    const context = element("canvas").getContext("2d");
    const isHit = (at) => context.isPointInPath(new Path2D(outlines[at]), ...point, "evenodd");
    const walls = byBuilding.get([...byBuilding.keys()].find(isHit)) ?? [];
    const [chosen] = walls.toSorted((a, b) => doubtOf(b) - doubtOf(a));
    if (chosen) go(changesFor(chosen));
  };
  $("#colouring").onchange = colourMap;
}

const changesFor = (chosen) =>
  isListed(chosen) ? { chosen } : { chosen, search: "", without: [] };

function figuresOf(building, walls) {
  if (!walls.length) return null;
  const { rows = [] } = remembered.get(building) ?? {};
  if (rows.length !== walls.length || walls.some(({ row }, at) => row !== rows[at])) {
    const figures = buildingRow(building, walls);
    remembered.set(building, { rows: walls.map(({ row }) => row), figures });
  }
  return remembered.get(building).figures;
}

/** By the listed walls alone, like the summary. */
export function colourMap() {
  const key = $("#colouring").value;
  const [least, most, format] = SCALES[key];
  const parts = shades.map(() => []);
  for (const [at, walls] of byBuilding) {
    const value = figuresOf(at, walls.filter(isListed))?.[key] ?? null;
    const step = Math.min(STEPS, Math.round((STEPS * (value - least)) / (most - least)));
    parts[value === null ? 0 : 1 + step].push(outlines[at]);
  }
  for (const [at, path] of shades.entries()) path.setAttribute("d", parts[at].join(""));
  const ramp = element("i", {
    style: `background: linear-gradient(to right in oklch, ${LOW}, ${HIGH})`,
  });
  $("#scale").replaceChildren(format(least), ramp, `${format(most)} or more`);
  doubtful.setAttribute("d", lines(listing.rows.filter((item) => doubtOf(item) >= 1)));
}

export function showBuilding() {
  const { chosen } = listing;
  current.setAttribute("d", lines(chosen ? [chosen] : []));
  if (!chosen) return;
  const [x, y] = wallOf(chosen)[0];
  const [left, top, width, height] = pane.box;
  const [right, down] = [x - left - width / 2, -y - top - height / 2];
  if (Math.abs(right) > width / 2 || Math.abs(down) > height / 2) pane.pan(right, down);

  const row = buildingRow(chosen.about.building);
  const figures = [
    row.window_wall_ratio !== null && `a ratio of ${percent(row.window_wall_ratio)}`,
    row.storeys && some(row.storeys, "storey"),
    row.height_m && metres(row.height_m),
  ].filter(Boolean);
  const links = byBuilding.get(chosen.about.building).map((item) => {
    const properties = { href: addressOf(changesFor(item)), ariaCurrent: item === chosen || null };
    return element("a", properties, `Wall ${item.base.wall}`);
  });
  $("#building").replaceChildren(`The building: ${figures.join(", ") || "no figures"}.`, ...links);
}
