// A district's footprints, coloured by their figures, and the chosen building's walls.

import { data } from "report/data.js";
import { $, element, metres, percent, shape, some } from "report/dom.js";
import { addressOf, doubtOf, go, isListed, listing } from "report/listing.js";
import { Pane } from "report/pane.js";
import { buildingRow, byBuilding, wallOf } from "report/walls.js";

const SCALES = { window_wall_ratio: [0, 0.4, (x) => `${100 * x}%`], storeys: [1, 8, String] };
const [LOW, HIGH] = ["#f7e27a", "#1d3f9e"];
const MARGIN = 12;
const line = ([x1, y1, x2, y2]) => `M${x1} ${-y1}L${x2} ${-y2}`;
const lines = (items) => items.map((item) => line(wallOf(item)[0])).join("");
const footprints = new Map();
const [doubtful, current] = ["doubtful", "current"].map((x) => shape("path", { class: x }));
let pane;

function outline({ walls }) {
  const rings = Map.groupBy(walls, ([, ring]) => ring).values();
  return [...rings].map((ring) => `M${ring.map(([[x, y]]) => `${x} ${-y}`).join("L")}Z`).join("");
}

export function drawMap() {
  $("#district").hidden = $("#building").hidden = false;
  pane = new Pane($("#map"), "A map of the buildings. The table lists the same walls.");
  const others = data.buildings.filter((_, at) => !byBuilding.has(at));
  pane.svg.append(shape("path", { class: "footprint", d: others.map(outline).join("") }));
  const points = data.cameras.map(([, , x, y]) => [x, y]);
  const dots = points.map((point) => line([...point, ...point]));
  for (const at of byBuilding.keys()) {
    const building = data.buildings[at];
    const attributes = { class: "footprint surveyed", d: outline(building) };
    const path = Object.assign(shape("path", attributes, shape("title", {}, building.id)), { at });
    footprints.set(at, pane.svg.appendChild(path));
    for (const [feet] of building.walls) points.push(feet);
  }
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
  pane.onclick = ({ at }) => {
    const [chosen] = byBuilding.get(at)?.toSorted((a, b) => doubtOf(b) - doubtOf(a)) ?? [];
    if (chosen) go(changesFor(chosen));
  };
  $("#colouring").onchange = colourMap;
}

const changesFor = (chosen) =>
  isListed(chosen) ? { chosen } : { chosen, search: "", without: [] };

/** By the listed walls alone, like the summary. */
export function colourMap() {
  const key = $("#colouring").value;
  const [least, most, format] = SCALES[key];
  for (const [at, path] of footprints) {
    const isShown = byBuilding.get(at).some(isListed);
    const value = isShown ? buildingRow(at, isListed)[key] : null;
    if (value === path.value && key === path.key) continue;
    Object.assign(path, { value, key });
    const share = Math.min(100, (100 * (value - least)) / (most - least));
    path.style.fill = value === null ? "" : `color-mix(in oklch, ${HIGH} ${share}%, ${LOW})`;
  }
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
