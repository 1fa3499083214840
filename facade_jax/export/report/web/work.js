// The user's corrections: in force at once, kept by the browser, and saved as one file.

import { data, items } from "report/data.js";
import { download } from "report/dom.js";
import { survey } from "report/survey.js";

const PREFIX = "facade-jax/corrections/";
const idOf = ({ key, parse }) => `${PREFIX}${key}/${parse}`;
const stamp = (correction) => (correction ? Date.parse(correction.time) : 0);
const applied = new Set(data.read.map(Date.parse));
const correctable = items.filter(({ subject }) => subject);
const byId = new Map(correctable.map((item) => [idOf(item.subject), item]));
const keys = new Set(items.map(({ subject, about }) => subject?.key ?? about.key));

/** What `survey` has not read yet, by id: each a correction, its count, and whether it is saved. */
const pending = new Map();
const undoable = new Map();
let latest = [...applied].reduce((a, b) => Math.max(a, b), 0);
export let isKept = true;

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    isKept = false; // It is turned off, or full.
  }
}

function stored(storage) {
  const own = Object.entries(storage).filter(([id]) => id.startsWith(PREFIX));
  return own.map(([id, text]) => [id, JSON.parse(text)]);
}

function takeUp(id, entry) {
  const { correction } = entry;
  const item = byId.get(id);
  if (!keys.has(correction.subject.key) || applied.has(stamp(correction))) return;
  if (item && stamp(correction) < stamp(item.correction)) return;
  latest = Math.max(latest, stamp(correction));
  pending.set(id, entry);
  if (!item) return; // Of an earlier parse: `survey` will carry it over.
  Object.assign(item, { correction, counted: entry.counted });
  for (const own of survey.kin(item)) own.row = survey.rowOf(own);
}

function keep(id, entry) {
  takeUp(id, entry);
  withStorage((storage) => {
    try {
      storage.setItem(id, JSON.stringify(entry));
    } catch {
      // Only once it is full do the copies of what `survey` has read make room.
      for (const [old, { correction }] of stored(storage)) {
        if (applied.has(stamp(correction))) storage.removeItem(old);
      }
      storage.setItem(id, JSON.stringify(entry));
    }
  });
}

const announce = () => dispatchEvent(new Event("corrected"));

function set(item, fields, counted) {
  // No two may have the same time, nor may a slow clock make a later one the older.
  const time = new Date(Math.max(Date.now(), latest + 1)).toISOString();
  const given = Object.entries(fields).filter(([, x]) => x && x.length !== 0);
  const correction = { ...Object.fromEntries(given), name: survey.name(item), time };
  keep(idOf(item.subject), { correction: { ...correction, subject: item.subject }, counted });
  announce();
}

/** `counted` goes with any change of the windows or the edges. */
export function correct(item, changes, counted = item.counted) {
  undoable.set(item, [...(undoable.get(item) ?? []), item.correction ?? {}]);
  set(item, { ...item.correction, ...changes }, counted);
}

export const canUndo = (item) => Boolean(undoable.get(item)?.length);

/** `count` gives what was counted under a correction. */
export function undo(item, count) {
  const earlier = undoable.get(item)?.pop();
  if (earlier) set(item, earlier, count(earlier));
}

export function toggleReview(item, review) {
  correct(item, { review: item.correction?.review === review ? "" : review });
}

export function tally() {
  const waiting = [...pending];
  return {
    all: correctable.filter((x) => x.correction).length + data.strays.length + waiting.length,
    waiting: waiting.length,
    unsaved: waiting.filter(([, entry]) => !entry.isSaved).length,
    earlier: waiting.filter(([id]) => !byId.has(id)).length,
  };
}

export function save() {
  const earlier = [...pending].filter(([id]) => !byId.has(id)).map(([, x]) => x.correction);
  const own = correctable.map((item) => item.correction).filter(Boolean);
  const lines = [...data.strays, ...earlier, ...own].map((x) => JSON.stringify(x)).join(",\n");
  const header = `"generator": "facade-jax", "format_version": ${data.format_version}`;
  download("corrections.json", `{${header}, "corrections": [\n${lines}\n]}\n`, "application/json");
  for (const [id, entry] of [...pending]) keep(id, { ...entry, isSaved: true });
  announce();
}

for (const item of items) item.row = survey.rowOf(item);
withStorage((storage) => {
  for (const [id, entry] of stored(storage)) takeUp(id, entry);
});
addEventListener("storage", ({ key, newValue }) => {
  if (!key?.startsWith(PREFIX) || !newValue) return;
  takeUp(key, JSON.parse(newValue));
  announce();
});
addEventListener("beforeunload", (event) => {
  if (!isKept && tally().unsaved) event.preventDefault();
});
