// Bringing each part of the page up to date, whenever the address or a correction changes.

import { $, some } from "report/dom.js";
import { addressOf, listing, readAddress, relist, step } from "report/listing.js";
import { colourMap, drawMap, showBuilding } from "report/map.js";
import { showPanel } from "report/panel.js";
import { showSummary } from "report/summary.js";
import { isDistrict, survey } from "report/survey.js";
import { showTable } from "report/table.js";
import { isKept, save, tally } from "report/work.js";

const BUTTONS = { a: "#accept", x: "#reject", u: "#undo", o: "#overlay" };
let summarised = null;

function show() {
  if (location.hash !== addressOf()) history.replaceState(null, "", addressOf());
  const filter = addressOf({ chosen: null });
  if (filter !== summarised) {
    summarised = filter;
    showSummary();
    if (isDistrict) colourMap();
  }
  showTable();
  if (isDistrict) showBuilding();
  showPanel();
  document.title = [listing.chosen?.name, survey.title].filter(Boolean).join(" · ");
}

function showWork() {
  const { all, waiting, unsaved, earlier } = tally();
  const notes = [
    unsaved && `${some(unsaved, "row")} with changes that are not in a file yet.`,
    unsaved && !isKept && "This browser will not keep them.",
    waiting && !unsaved && "Put corrections.json beside this page, and run survey again.",
    earlier &&
      `${some(earlier, "correction")} of an earlier parse will show after the next survey.`,
  ];
  $("#work").textContent = notes.filter(Boolean).join(" ");
  $("header").classList.toggle("unsaved", unsaved > 0);
  $("#save").disabled = !all;
}

addEventListener("hashchange", () => {
  readAddress();
  show();
});
addEventListener("corrected", () => {
  summarised = null;
  relist();
  show();
  showWork();
});
addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  const rows = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (target.matches("select, [type=number]") || (rows && target.type === "radio")) return;
  if (rows) step(rows);
  else if (target.type !== "search" && key in BUTTONS && $(BUTTONS[key]).checkVisibility()) {
    $(BUTTONS[key]).click();
  } else return;
  event.preventDefault();
});
$("#save").onclick = save;
$("h1").textContent = survey.title;
if (isDistrict) drawMap();
readAddress();
show();
showWork();
