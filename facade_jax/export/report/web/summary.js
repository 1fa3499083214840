// The summary, the histogram and the CSV file, all of the rows that are listed and not rejected.

import { data, items } from "report/data.js";
import { $, download, element, percent, some } from "report/dom.js";
import { isCounted, listing } from "report/listing.js";
import { median } from "report/numbers.js";
import { isDistrict, survey } from "report/survey.js";

const BINS = 20;
// Excel splits at semicolons or tabs in many countries, and so a cell may start within ours.
const FORMULA = /(^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@])/g;
const used = () => listing.rows.filter(({ row }) => row.review !== "rejected");

export function showSummary() {
  const counted = listing.rows.filter(isCounted);
  const ratios = counted.map(({ row }) => row.window_wall_ratio);
  const mean = ratios.reduce((sum, ratio) => sum + ratio, 0) / ratios.length;
  const leftOut = items.length - used().length;
  const accepted = counted.filter(({ row }) => row.review === "accepted").length;
  const typical = ratios.length
    ? [
        ". Their window-to-wall ratios have a median of ",
        element("b", {}, percent(median(ratios))),
        ` and a mean of ${percent(mean)}`,
      ]
    : [];
  $("#summary").replaceChildren(
    `${some(counted.length, survey.noun)} ${survey.where(counted)}`,
    ...typical,
    `. Accepted: ${accepted.toLocaleString("en")}. Left out: ${leftOut.toLocaleString("en")}.`,
  );
  $("#export").disabled = leftOut === items.length;
  if (!isDistrict) showHistogram(ratios);
}

function showHistogram(ratios) {
  const step = ratios.every((ratio) => ratio < 0.5) ? 2.5 : 5;
  const counts = Array(BINS).fill(0);
  for (const ratio of ratios) counts[Math.min(BINS - 1, Math.floor((100 * ratio) / step))]++;
  const most = Math.max(1, ...counts);
  const bars = counts.map((count, bin) => {
    const title = `${bin * step} to ${(bin + 1) * step}%: ${some(count, survey.noun)}`;
    const bar = element("i", { style: `height: ${(54 * count) / most}px` });
    const tick = element("span", {}, bin % 4 ? "" : `${bin * step}%`);
    return element("div", { title }, most < 1000 && count ? count : "", bar, tick);
  });
  $("#histogram").replaceChildren(...bars);
}

/** As `export/tables.py` writes it. */
function cellOf(value) {
  if (typeof value !== "string") return value ?? "";
  const text = value.replace(FORMULA, "'");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

$("#export").onclick = () => {
  const columns = survey.csvColumns();
  const lines = [columns, ...used().map(({ row }) => columns.map((name) => cellOf(row[name])))];
  download(`${survey.file}-selected.csv`, `\uFEFF${lines.join("\r\n")}\r\n`, "text/csv");
};
$("#histogram").hidden = isDistrict;
$("#failures").hidden = !data.failed.length;
$("#failures summary").textContent = `${some(data.failed.length, "photo")} could not be surveyed`;
for (const fault of data.failed) $("#failures ul").append(element("li", {}, fault));
