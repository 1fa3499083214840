// The table, a page at a time, with its search and its flags to leave out.

import { items } from "report/data.js";
import { $, element, spoken } from "report/dom.js";
import { addressOf, go, listing, noted } from "report/listing.js";
import { survey } from "report/survey.js";
import { toggleReview } from "report/work.js";

const PAGE = 100;
const body = $("tbody");

function lineOf(item) {
  const { row, name, flags } = item;
  const isChosen = item === listing.chosen;
  const isRejected = row.review === "rejected";
  // Tab stops only at the chosen row, and the arrow keys lead to the others.
  const tabIndex = isChosen ? 0 : -1;
  const box = element("input", { type: "checkbox", checked: !isRejected, tabIndex });
  Object.assign(box, { ariaLabel: `Use ${name}`, hidden: !item.subject });
  const link = element("a", { href: addressOf({ chosen: item }), tabIndex }, name);
  const cells = survey.columns.map(([key, , format = String, kind = ""]) =>
    element("td", { className: `figure ${kind}` }, row[key] === null ? "" : format(row[key], row)),
  );
  const notes = [element("b", {}, noted(row)), " ", flags.map(spoken).join(", ")];
  return element(
    "tr",
    { item, className: isRejected ? "rejected" : "", ariaCurrent: isChosen ? "true" : null },
    element("td", {}, box),
    element("td", { className: "name" }, link),
    ...cells,
    element("td", { className: "notes" }, ...notes),
  );
}

const firstOfPage = () =>
  PAGE * Math.floor(Math.max(0, listing.rows.indexOf(listing.chosen)) / PAGE);

export function showTable() {
  const { rows, order, search, without } = listing;
  const first = firstOfPage();
  const focused = body.contains(document.activeElement) && document.activeElement.localName;
  body.replaceChildren(...rows.slice(first, first + PAGE).map(lineOf));
  const line = body.querySelector("[aria-current]");
  if (focused) line?.querySelector(focused).focus({ preventScroll: true });
  if (line) reveal(line);

  const [from, to, all] = [first + 1, first + body.rows.length, rows.length].map((x) =>
    x.toLocaleString("en"),
  );
  $("#pages").hidden = rows.length <= PAGE;
  $("#pages span").textContent = `${from} to ${to} of ${all}`;
  $("#earlier").disabled = !first;
  $("#later").disabled = first + PAGE >= rows.length;
  for (const heading of $("thead tr").cells) {
    const ways = { [heading.key]: "ascending", [`-${heading.key}`]: "descending" };
    heading.ariaSort = Object.hasOwn(ways, order) ? ways[order] : null;
  }
  if ($("#filter").value !== search) $("#filter").value = search;
  for (const box of $("#flags").elements) box.checked = without.includes(box.value);
}

/** Scrolls the table alone. `scrollIntoView` would move a phone's whole page. */
function reveal(line) {
  const scroller = $("#scroller");
  const lowest = line.offsetTop + line.offsetHeight - scroller.clientHeight;
  const highest = line.offsetTop - $("thead").offsetHeight;
  scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, lowest), highest);
}

$("thead tr").append(element("th", { scope: "col" }, "Use"));
for (const [key, label, , className = ""] of [
  ["name", survey.nameHeading, null, "name"],
  ...survey.columns,
  ["doubt", "Doubts", null, "notes"],
]) {
  const [usual, other] = key === "doubt" ? ["-doubt", key] : [key, `-${key}`];
  const onclick = () => go({ order: listing.order === usual ? other : usual, chosen: null });
  const button = element("button", { type: "button", onclick }, label);
  $("thead tr").append(element("th", { key, className, scope: "col" }, button));
}

const raised = Map.groupBy(
  items.flatMap(({ flags }) => flags),
  (flag) => flag,
);
for (const [value, { length }] of [...raised].sort((a, b) => b[1].length - a[1].length)) {
  const box = element("input", { type: "checkbox", value });
  const title = survey.doubts[value] ?? "";
  $("#flags").append(element("label", { title }, box, ` ${spoken(value)} (${length})`));
}
$("#flags").hidden = !raised.size;
$("#flags").onchange = () =>
  go({ without: [...$("#flags").elements].filter((x) => x.checked).map((x) => x.value) });
$("#filter").oninput = ({ target }) => go({ search: target.value }, Boolean(listing.search));
$("#earlier").onclick = () => go({ chosen: listing.rows[firstOfPage() - PAGE] });
$("#later").onclick = () => go({ chosen: listing.rows[firstOfPage() + PAGE] });
// A field's change would redraw the table between the press and the release, and lose the click.
const field = () => $("#review input:focus");
body.onmousedown = (event) => field() && event.preventDefault();
body.onclick = (event) => {
  field()?.blur();
  const { item } = event.target.closest("tr") ?? {};
  if (!item || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target.type === "checkbox") {
    go({ chosen: item }, true);
    toggleReview(item, "rejected");
    return;
  }
  event.preventDefault();
  go({ chosen: item }, item === listing.chosen);
  $("#panel").scrollIntoView({ block: "nearest" });
};
