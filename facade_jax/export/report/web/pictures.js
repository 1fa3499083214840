// The chosen row's pictures: its frontal view, and its photo or its wall's other views.

import { $, element, shape } from "report/dom.js";
import { strokes } from "report/overlay.js";
import { Pane } from "report/pane.js";
import { isDistrict } from "report/survey.js";

export const view = new Pane($("#view"), "The wall from the front, with what was counted");
const photo = new Pane($("#photo"), "The photo, with the wall outlined");
export const layers = {
  picture: shape("g"),
  overlay: shape("g", { class: "overlay" }),
  tool: shape("g"),
};
const outline = shape("g", { class: "overlay" });
view.svg.append(...Object.values(layers));

/** A picture that is missing has no size. */
async function measured(href) {
  const image = element("img", { src: href });
  await image.decode().catch(() => {});
  return { href, width: image.naturalWidth || 1, height: image.naturalHeight || 1 };
}

const padded = (width, height, margin = 0.02 * Math.max(width, height)) => [
  ...[-margin, -margin],
  ...[width + 2 * margin, height + 2 * margin],
];

/** Loads them, and returns what puts them up. */
export async function loadPictures(item) {
  return isDistrict ? loadViews(item) : loadPhoto(item);
}

async function loadPhoto({ about: { files }, base: { facade } }) {
  const [plain, other] = await Promise.all([
    measured(`${files}.report-photo.jpg`),
    facade ? measured(`${files}.${facade}.report-view.jpg`) : { href: `${files}.overlay.jpg` },
  ]);
  return (details) => {
    $("#view").hidden = !facade;
    const parse = facade ? outline : shape("image", { ...plain, ...other, class: "overlay" });
    photo.svg.replaceChildren(shape("image", plain), parse);
    photo.size = [plain.width, plain.height];
    photo.fit([0, 0, ...photo.size]);
    if (!facade) return;
    const { width, height } = details ?? other;
    layers.picture.replaceChildren(shape("image", { href: other.href, width, height }));
    view.fit(padded(width, height));
    $("#pictures").classList.toggle("stacked", width > 1.5 * height);
  };
}

/** A panorama bends the wall, and shows only its box as that was found. */
export function showOutline({ subject, correction }, details, border = []) {
  if (isDistrict || !subject) return;
  const [width, height] = photo.size;
  if (details?.sphere) {
    const points = details.outline.flat().map((x) => (x * width) / details.sphere.size[1]);
    return outline.replaceChildren(shape("polygon", { class: "counted", points }));
  }
  const [a, b, c, d, e, f, g, h, i] = subject.frame;
  const matrix = new DOMMatrix([a, d, 0, g, b, e, 0, h, 0, 0, 1, 0, c, f, 0, i]).inverse();
  const { m11, m21, m41, m12, m22, m42, m14, m24, m44 } = matrix;
  const inPhoto = ([x, y]) => {
    const depth = m14 * x + m24 * y + m44;
    const [across, down] = [m11 * x + m21 * y + m41, m12 * x + m22 * y + m42];
    return [(width * across) / depth, (height * down) / depth].map((own) => own.toFixed(1));
  };
  const [left, top, right, bottom] = correction?.wall ?? subject.wall;
  const points = [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ].map(inPhoto);
  outline.replaceChildren(
    strokes(border.map(inPhoto)),
    shape("polygon", { class: "eaves", points }),
  );
}

async function loadViews({ about: { pictures, places }, subject }) {
  const plains = await Promise.all(pictures.map(([, , plain]) => measured(plain)));
  return (details) => {
    const buttons = pictures.map(([name, src], at) =>
      element("button", { onclick: () => choose(at) }, element("img", { src, alt: "" }), name),
    );

    function choose(chosen) {
      const { href, width, height } = plains[chosen];
      const [x, y, pixel] = details ? places[chosen] : [0, 0, 1];
      const size = { width: pixel * width, height: pixel * height };
      layers.picture.replaceChildren(shape("image", { href, x, y, ...size }));
      for (const [at, button] of buttons.entries()) button.ariaPressed = at === chosen;
      if (!details) view.fit(padded(width, height));
    }

    $("#views").replaceChildren(...buttons);
    // First comes the view that shows the most of the wall.
    const shown = plains.map(({ width }, at) => width * (places?.[at][2] ?? 1));
    choose(shown.indexOf(Math.max(...shown)));
    const [, eaves, width, foot] = subject.wall;
    const [left, top, ...size] = padded(width, foot - eaves, 0.1 * (foot - eaves));
    if (details) view.fit([left, top + eaves, ...size]);
  };
}

$("#photo").hidden = isDistrict;
$("#views").hidden = !isDistrict;
