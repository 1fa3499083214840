// Drawing what was counted on a wall.

import { HIDDEN, SHOP, WINDOW } from "report/counting.js";
import { element, rectangle, shape } from "report/dom.js";

const TINTS = { [WINDOW]: [0, 229, 255, 80], [SHOP]: [255, 150, 20, 95] };
const [UNCOUNTED, HATCH] = [
  [20, 24, 32, 150],
  [255, 255, 255, 120],
];

/** Windows and shops are tinted, hidden parts are hatched, and all but the wall is dimmed. */
function tints({ cells, width, height }) {
  const pixel = (colour = [0, 0, 0, 0]) => new Uint32Array(Uint8Array.from(colour).buffer)[0];
  const colours = Array.from({ length: HIDDEN }, (_, x) => pixel(x > SHOP ? UNCOUNTED : TINTS[x]));
  const [hatch, pitch] = [pixel(HATCH), Math.max(6, Math.round(Math.max(width, height) / 70))];
  const picture = new ImageData(width, height);
  const pixels = new Uint32Array(picture.data.buffer);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at++) {
      const isHatch =
        cells[at] >= HIDDEN && cells[at] <= HIDDEN + SHOP && (x + y) % pitch < pitch / 6;
      pixels[at] = isHatch ? hatch : colours[cells[at] % HIDDEN];
    }
  }
  const canvas = element("canvas", { width, height });
  canvas.getContext("2d").putImageData(picture, 0, 0);
  return shape("image", { width, height, href: canvas.toDataURL() });
}

/** The border of the pixels that count as gross wall, as pairs of points. */
export function borderOf({ cells, width, height }) {
  const isWall = (x, y) =>
    x >= 0 && y >= 0 && x < width && y < height && cells[y * width + x] % HIDDEN <= SHOP;
  const points = [];
  for (let y = 0; y <= height; y++) {
    for (let x = 0; x <= width; x++) {
      const own = isWall(x, y);
      if (own !== isWall(x, y - 1)) points.push([x, y], [x + 1, y]);
      if (own !== isWall(x - 1, y)) points.push([x, y], [x, y + 1]);
    }
  }
  return points;
}

export const strokes = (points) =>
  shape("path", { class: "counted", d: points.map((x, at) => (at % 2 ? "L" : "M") + x).join("") });

export function overlayOf(drawn, border, removed = []) {
  const boxes = drawn.elements
    .filter(({ kind }) => kind !== "shop")
    .map(({ kind, box, visibility }) =>
      rectangle(box, kind === "window" ? visibility.split(" ")[0] : "other"),
    );
  const gone = removed.map((box) => rectangle(box, "removed"));
  return [tints(drawn), strokes(border), rectangle(drawn.wall, "eaves"), ...gone, ...boxes];
}
