// The count of `facade/storeys.py`, which explains it.

import { median } from "report/numbers.js";

const [CELLAR, CLOSEST, ROOM_BELOW, ROOM_ABOVE, STOREY_IN_WINDOWS] = [0.3, 0.55, 1.15, 1.4, 2.2];
const middleOf = ([high, low]) => (high + low) / 2;
const gapsOf = (values) => values.slice(1).map((value, at) => value - values[at]);

export function countStoreys(allRows, height) {
  const rows = allRows.filter((row) => middleOf(row) > 0 && middleOf(row) < height);
  const middles = rows.map(middleOf).sort((a, b) => a - b);
  const tallest = Math.max(...rows.map(([high, low]) => high - low));
  const upper = middles.filter((middle) => middle > CELLAR * STOREY_IN_WINDOWS * tallest);
  const gaps = gapsOf(upper).filter((gap) => gap > tallest);
  const storey = gaps.length ? median(gaps) : STOREY_IN_WINDOWS * tallest;
  const levels = [];
  for (const middle of middles.map((own) => own / storey)) {
    if (middle > CELLAR && !(middle - levels.at(-1) < CLOSEST)) levels.push(middle);
  }
  if (!levels.length) return 1;
  const rooms = [levels[0] - ROOM_BELOW, height / storey - levels.at(-1) - ROOM_ABOVE];
  return [
    ...gapsOf(levels).map((gap) => Math.max(1, Math.floor(gap + 0.3))),
    ...rooms.map((room) => (room >= 0 ? Math.floor(room + 1) : 0)),
  ].reduce((sum, count) => sum + count, 1);
}
