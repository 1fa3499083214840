// Making elements, and wording numbers. Users' text is only ever set as text.

export const $ = (selector) => document.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function shape(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

export const rectangle = ([x, y, right, bottom], kind) =>
  shape("rect", { x, y, width: right - x, height: bottom - y, class: kind });

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const metres = (length) => `${length.toFixed(1)} m`;
export const some = (count, noun) =>
  `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const words = (text) => (text ? text.split(" ") : []);
export const spoken = (word) => word.replaceAll("_", " ");
