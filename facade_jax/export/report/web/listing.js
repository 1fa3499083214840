// Which rows are listed, in what order, and which is chosen. All of that is in the page's address.

import { items } from "report/data.js";
import { spoken, words } from "report/dom.js";
import { isDistrict, survey } from "report/survey.js";

const byLink = new Map(items.map((item) => [item.link, item]));
const folded = (text) => spoken(text.normalize().toLowerCase());
const USUAL_ORDER = isDistrict ? "-doubt" : "name";

for (const item of items) {
  item.name = survey.name(item);
  item.flags = words(item.base.flags);
  item.text = folded(`${item.name} ${item.base.flags}`);
}

export const listing = { search: "", without: [], order: "", rows: [], chosen: null };
let sorted = items;

/** A row that somebody has judged is in no doubt. One without a ratio has nothing to judge. */
export function doubtOf({ row, flags }) {
  if (["accepted", "rejected"].includes(row.review)) return -2;
  if (row.window_wall_ratio === null) return -1;
  const unseen = row.hidden_share ?? 1 - (row.seen_share ?? 1);
  return flags.length + (row.review === "recheck") + unseen / 2;
}

function sortedBy(order) {
  const [sign, key] = order.startsWith("-") ? [-1, order.slice(1)] : [1, order];
  const { compare } = new Intl.Collator("en", { numeric: true });
  if (key === "name") return items.toSorted((a, b) => sign * compare(a.name, b.name));
  const values = items.map(key === "doubt" ? doubtOf : ({ row }) => row[key] ?? null);
  return items.toSorted((first, second) => {
    const [a, b] = [values[first.place], values[second.place]];
    return a === null || b === null ? (a === null) - (b === null) : sign * (a - b);
  });
}

export function isListed({ row, flags, text }) {
  if (row.review !== "accepted" && flags.some((x) => listing.without.includes(x))) return false;
  const { wanted } = listing;
  return (
    text.includes(wanted) || Boolean((row.review || row.corrected) && noted(row).includes(wanted))
  );
}

export const noted = (row) => [row.review, row.corrected && "corrected"].filter(Boolean).join(", ");
export const isCounted = ({ row }) => row.window_wall_ratio !== null;

/** The chosen row gives way to its neighbour, or to the first, when it is no longer listed. */
export function relist(chosen = listing.chosen) {
  const place = chosen === listing.chosen ? listing.rows.indexOf(chosen) : -1;
  const rows = sorted.filter(isListed);
  const instead = rows.length === listing.rows.length - 1 ? rows[place] : null;
  Object.assign(listing, { rows, chosen: rows.includes(chosen) ? chosen : (instead ?? rows[0]) });
}

export function addressOf(changes = {}) {
  const { search, without, order, chosen } = { ...listing, ...changes };
  const sort = order === USUAL_ORDER ? "" : order;
  const parts = Object.entries({ row: chosen?.link, search, without: without.join(" "), sort });
  return `#${new URLSearchParams(parts.filter(([, value]) => value))}`;
}

export function readAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [search, order] = [given.get("search") ?? "", given.get("sort") ?? USUAL_ORDER];
  if (order !== listing.order) sorted = sortedBy(order);
  const without = words(given.get("without"));
  Object.assign(listing, { search, wanted: folded(search.trim()), without, order });
  relist(byLink.get(given.get("row")) ?? null);
}

/** Each step is one for the Back button, unless it only `refines` the last. */
export function go(changes, refines = false) {
  history[refines ? "replaceState" : "pushState"](null, "", addressOf(changes));
  dispatchEvent(new Event("hashchange"));
}

export function step(rows) {
  const chosen = listing.rows[listing.rows.indexOf(listing.chosen) + rows];
  if (chosen) go({ chosen });
}
