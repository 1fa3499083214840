// A wall after its correction. `facade/correcting.py` does the same, to the pixel.

export const [WALL, WINDOW, SHOP, ROOF, ELSEWHERE, OUTSIDE] = [0, 1, 2, 3, 4, 5];
export const HIDDEN = 8;

const within = ([left, top, right, bottom], x, y) =>
  left <= x && x < right && top <= y && y < bottom;

/** Whether the box's middle lies in the area. */
export const holds = (area, box) => within(area, (box[0] + box[2]) / 2, (box[1] + box[3]) / 2);

export function redrawn(details, found, { wall = found, removed = [], added = [] }) {
  const { width, height } = details;
  const cells = details.cells.slice();
  const limits = wall.map((side, at) => (side !== found[at] ? side : at < 2 ? -1e9 : 1e9));

  function paint([left, top, right, bottom], change) {
    for (let y = Math.max(0, top); y < Math.min(height, bottom); y++) {
      for (let x = Math.max(0, left); x < Math.min(width, right); x++) {
        const cell = cells[y * width + x];
        const surface = cell % HIDDEN;
        if (surface !== OUTSIDE) cells[y * width + x] = cell - surface + change(surface, x, y);
      }
    }
  }

  function beside(x, y, step) {
    for (let at = x; at >= 0 && at < width; at += step) {
      const surface = details.cells[y * width + at] % HIDDEN;
      if (surface !== WINDOW) return surface;
    }
    return OUTSIDE;
  }

  const isWall = (x, y) =>
    within(found, x, y) || beside(x, y, -1) === WALL || beside(x, y, 1) === WALL;
  for (const box of removed) {
    paint(box, (was, x, y) => (was !== WINDOW ? was : isWall(x, y) ? WALL : ROOF));
  }
  if (wall !== found)
    paint(wall, (was, x, y) => (was >= ROOF && !within(found, x, y) ? WALL : was));
  for (const box of added) paint(box, () => WINDOW);
  if (wall !== found) {
    paint([0, 0, width, height], (was, x, y) => (within(limits, x, y) ? was : ELSEWHERE));
  }

  const elements = [
    ...details.elements.filter((x) => x.kind !== "window" || !removed.some((y) => holds(y, x.box))),
    ...added.map((box) => ({ kind: "window", box, visibility: "added" })),
  ].filter(({ box }) => holds(limits, box));
  const windows = elements.filter(({ kind }) => kind === "window");
  const floors = lines(
    details.floors,
    windows.map(({ floor, box }) => [floor, box[1], box[3]]),
  );
  const columns = lines(
    details.columns,
    windows.map(({ column, box }) => [column, box[0], box[2]]),
  );
  return { width, height, cells, wall, elements, floors, columns, areas: areasOf(cells) };
}

/** The span of each row or column that has a window. A new window may start its own. */
function lines(found, windows) {
  const spans = [...found];
  const used = new Set();
  for (const [place, low, high] of windows) {
    const middle = (low + high) / 2;
    const at = place ?? spans.findIndex(([start, end]) => start <= middle && middle < end);
    used.add(at < 0 ? spans.push([low, high]) - 1 : at);
  }
  return [...used].map((at) => spans[at]);
}

function areasOf(cells) {
  const counts = new Uint32Array(2 * HIDDEN);
  for (const cell of cells) counts[cell]++;
  const all = (surface) => counts[surface] + counts[surface + HIDDEN];
  return {
    gross: all(WALL) + all(WINDOW) + all(SHOP),
    windows: all(WINDOW),
    shops: all(SHOP),
    visibleGross: counts[WALL] + counts[WINDOW] + counts[SHOP],
    visibleWindows: counts[WINDOW],
  };
}

/** The columns `review` and `corrected`. */
export function checkOf({ base, correction }) {
  const { review = "", removed, added, wall, storeys, height } = correction ?? {};
  const done = { windows: removed?.length || added?.length, wall, storeys, height };
  const names = Object.keys(done).filter((name) => done[name]);
  return { review, corrected: [base.corrected, ...names].filter(Boolean).join(" ") };
}
