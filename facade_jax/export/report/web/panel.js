// The chosen row: its figures and doubts, what was counted, and the means to correct it.

import { redrawn } from "report/counting.js";
import { data, detailsOf } from "report/data.js";
import { $, element, spoken, words } from "report/dom.js";
import { listing, step } from "report/listing.js";
import { borderOf, overlayOf } from "report/overlay.js";
import { layers, loadPictures, showOutline, view } from "report/pictures.js";
import { survey } from "report/survey.js";
import { HINTS, Tool } from "report/tools.js";
import { canUndo, correct, toggleReview, undo } from "report/work.js";

const REVIEWS = {
  accepted: "Accepted.",
  rejected: "Rejected, so it has no figures.",
  recheck: "It was accepted, but has been measured again since.",
};
const NO_DETAILS = "Its windows and edges can be corrected once its photo is surveyed again.";
const NOTHING = { review: "", storeys: null, height: null, wall: null, removed: [], added: [] };
const shapesOf = ({ wall, removed, added }) => JSON.stringify([wall, removed, added]);

/** The item whose pictures are up, with its details and its tool. */
let shown = null;
let wanted = null;

export async function showPanel() {
  const item = listing.chosen;
  $("#nothing").hidden = Boolean(item);
  $("#chosen").hidden = !item;
  if (item) showFigures(item);
  if (item !== wanted) {
    [wanted, shown, view.tool] = [item, null, null];
    $("#panel").ariaBusy = Boolean(item);
    if (!item) return;
    const file = survey.detailsFile(item);
    const loading = [file ? detailsOf(file, item.subject.parse) : null, loadPictures(item)];
    const [details, putUp] = await Promise.all(loading);
    if (item !== wanted) return;
    shown = { item, details };
    putUp(details);
    layers.overlay.replaceChildren();
    $("#panel").ariaBusy = false;
  }
  if (shown) showWall();
}

function showFigures(item) {
  const { row, flags, correction, subject } = item;
  $("#title").textContent = item.name;
  const figures = survey.figures
    .filter(([key]) => row[key] !== null)
    .map(([key, label, format = String]) =>
      element(
        "div",
        {},
        element("dt", {}, label),
        element("dd", { id: `of-${key}` }, format(row[key], row)),
      ),
    );
  $("#figures").replaceChildren(...figures);
  const doubts = flags.map((flag) => element("li", {}, survey.doubts[flag] ?? spoken(flag)));
  $("#doubts").replaceChildren(...doubts);
  const corrected = row.corrected && `Corrected: ${words(row.corrected).join(", ")}.`;
  $("#state").textContent = [REVIEWS[row.review], corrected].filter(Boolean).join(" ");
  $("#review").hidden = $("#key").hidden = $("#tools").hidden = !subject;
  $("#accept").ariaPressed = row.review === "accepted";
  $("#reject").ariaPressed = row.review === "rejected";
  $("#undo").disabled = !canUndo(item);
  $("#reset").disabled = !Object.keys(NOTHING).some((name) => correction?.[name]);
  for (const [name, key] of Object.entries({ storeys: "storeys", height: "height_m" })) {
    Object.assign($(`#${name}`), {
      value: correction?.[name] ?? "",
      placeholder: row[key] ?? row[`estimated_${key}`] ?? "",
    });
  }
  const place = listing.rows.indexOf(item);
  $("#previous").disabled = !place;
  $("#next").disabled = place === listing.rows.length - 1;
}

function showWall() {
  const { item, details } = shown;
  const correction = item.correction ?? {};
  const name = details ? $("#tools :checked").value : "look";
  if (details && shown.shapes !== shapesOf(correction)) {
    shown.shapes = shapesOf(correction);
    shown.drawn = redrawn(details, item.subject.wall, correction);
    const border = borderOf(shown.drawn);
    layers.overlay.replaceChildren(...overlayOf(shown.drawn, border, correction.removed));
    showOutline(item, details, border);
  }
  if (view.tool?.name !== name) view.tool = name === "look" ? null : new Tool(name, view, redraw);
  view.tool?.take(shown.drawn, correction);
  layers.tool.replaceChildren(view.tool?.layer ?? "");
  view.frame.classList.toggle("drawing", Boolean(view.tool));
  $("#tools").disabled = !details;
  $("#hint").textContent =
    details || item.base.window_wall_ratio === null ? HINTS[name] : NO_DETAILS;
  if (!details) showOutline(item);
}

function count({ wall, removed, added }) {
  const { item, details } = shown;
  if (!details) return item.counted;
  const drawn = redrawn(details, item.subject.wall, { wall: wall ?? undefined, removed, added });
  return survey.counted(drawn, item);
}

/** Figures that have changed are no longer those that were accepted. */
function change(item, changes, counted) {
  const review = item.correction?.review === "rejected" ? "rejected" : "";
  correct(item, { review, ...changes }, counted);
}

function redraw(changes) {
  const { item } = shown;
  const isBack = `${changes.wall}` === `${item.subject.wall}`;
  const own = isBack ? { ...changes, wall: null } : changes;
  change(item, own, count({ ...item.correction, ...own }));
}

for (const name of ["storeys", "height"]) {
  const [min, max] = data.limits[name];
  const input = Object.assign($(`#${name}`), { min, max });
  input.onchange = () => {
    if (input.reportValidity()) change(listing.chosen, { [name]: input.valueAsNumber || null });
  };
}
$("#accept").onclick = () => toggleReview(listing.chosen, "accepted");
$("#reject").onclick = () => toggleReview(listing.chosen, "rejected");
$("#undo").onclick = () => shown && undo(shown.item, count);
$("#reset").onclick = () => shown && redraw(NOTHING);
$("#previous").onclick = () => step(-1);
$("#next").onclick = () => step(1);
$("#tools").onchange = showPanel;
$("#overlay").onchange = ({ target }) => $("#pictures").classList.toggle("plain", !target.checked);
