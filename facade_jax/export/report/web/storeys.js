// What `facade/storeys.py` counts and `facade/scale.py` estimates. They explain it.

import { median } from "report/numbers.js";

const [CLOSEST, ROOM_BELOW, ROOM_ABOVE] = [0.55, 1.2, 1.6];
const [SLIT, CELLAR, CELLAR_MIDDLE] = [0.45, 0.75, 0.7];
const [STOREY_IN_WINDOWS, STOREY_IN_DOORS, STEPS, DOOR_MIDDLE] = [2.2, 1.3, 0.6, 0.7];
const [HOUSE_STOREY, USUAL_STOREY, DOOR, AGREEMENT] = [2.9, 3.2, 2.1, 1.3];

const middleOf = ([low, high]) => (low + high) / 2;
const sizeOf = ([low, high]) => high - low;
const sorted = (values) => values.toSorted((a, b) => a - b);
const gapsOf = (values) => values.slice(1).map((value, at) => value - values[at]);
const usual = (values) => sorted(values)[values.length >> 1] ?? 0;

export function frontDoor(doors) {
  const low = doors.filter((door) => door[0] < STEPS * sizeOf(door) && middleOf(door) > 0);
  return [usual(low.map(([, top]) => top)), usual(low.map(sizeOf))];
}

export function countStoreys(allRows, doors, height) {
  const rows = allRows.filter((row) => middleOf(row) > 0 && middleOf(row) < height);
  const [pane, [head, door]] = [usual(rows.map(sizeOf)), frontDoor(doors)];
  const kept = rows.filter(
    (x) => middleOf(x) > head && (sizeOf(x) > CELLAR * pane || middleOf(x) > CELLAR_MIDDLE * pane),
  );
  const ground = door ? [head - (1 - DOOR_MIDDLE) * door] : [];
  const middlesOf = (some) => sorted([...ground, ...some.map(middleOf)]);
  const gaps = gapsOf(middlesOf(kept.filter((x) => sizeOf(x) > SLIT * pane))).filter(
    (gap) => gap > pane,
  );
  let storey = gaps.length ? median(gaps) : Math.max(STOREY_IN_WINDOWS * pane, height / 3);
  if (gaps.length < 3) storey = Math.max(storey, STOREY_IN_DOORS * door);

  const levels = [];
  for (const middle of middlesOf(kept).map((own) => own / storey)) {
    if (!(middle - levels.at(-1) < CLOSEST)) levels.push(middle);
  }
  if (!levels.length) return 1;
  const rooms = [door ? -1 : levels[0] - ROOM_BELOW, height / storey - levels.at(-1) - ROOM_ABOVE];
  return [
    ...gapsOf(levels).map((gap) => Math.max(1, Math.floor(gap + 0.2))),
    ...rooms.map((room) => (room >= 0 ? Math.floor(room + 1) : 0)),
  ].reduce((sum, count) => sum + count, 1);
}

export function estimatedHeight(storeys, height, door) {
  const byStoreys = storeys * (storeys <= 2 ? HOUSE_STOREY : USUAL_STOREY);
  const byDoor = door ? (DOOR * height) / door : 0;
  const agree = byStoreys / AGREEMENT < byDoor && byDoor < byStoreys * AGREEMENT;
  return agree ? Math.sqrt(byStoreys * byDoor) : byStoreys;
}
