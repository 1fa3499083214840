// What `survey` wrote into the page, and the details that it wrote beside it.

import { $, element } from "report/dom.js";

export const data = JSON.parse($("#data").textContent);

/** `base` has the corrected windows and edges. `row` is what the table shows. */
export const items = data.items.map(([values, subject, correction, about], place) => {
  const base = {};
  for (const [at, name] of data.names.entries()) base[name] = values[at];
  const link = `${subject?.key ?? about.key}/${base.facade ?? 1}`;
  return { place, link, subject, correction, about, base, row: base };
});

const files = new Map();
const MOST_FILES = 20;

function load(src) {
  const { promise, resolve } = Promise.withResolvers();
  const script = element("script", { src });
  script.onload = script.onerror = () => {
    resolve(script.details ?? []);
    script.remove();
  };
  document.head.append(script);
  return promise;
}

/** What was counted on one wall, with a byte for each pixel; or null if that is not there. */
export async function detailsOf(src, parse) {
  if (!files.has(src)) files.set(src, load(src));
  const file = files.get(src);
  if (files.size > MOST_FILES) files.delete(files.keys().next().value);
  const details = (await file).find((own) => own.parse === parse);
  if (!details) return null;
  const [width, height, deflated] = details.cells;
  const bytes = Uint8Array.from(atob(deflated), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const cells = new Uint8Array(await new Response(stream).arrayBuffer());
  const elements = details.elements.map(([kind, box, visibility, floor, column, bounds]) => {
    return { kind, box, visibility, floor, column, bounds };
  });
  return { ...details, width, height, cells, elements };
}
