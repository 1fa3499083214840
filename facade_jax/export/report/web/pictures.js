// The chosen row's pictures: its frontal view, and its photo or its wall's other views.

import { $, element, shape } from "report/dom.js";
import { cornersInPhoto } from "report/overlay.js";
import { Pane } from "report/pane.js";
import { isDistrict } from "report/survey.js";

export const view = new Pane($("#view"), "The wall from the front, with what was counted");
const photo = new Pane($("#photo"), "The photo, with the wall outlined");
export const layers = {
  picture: shape("g"),
  overlay: shape("g", { class: "overlay" }),
  tool: shape("g"),
};
const outline = shape("polygon", { class: "counted overlay" });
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

export function showOutline({ subject, correction }, details) {
  if (isDistrict || !subject) return;
  const shares = details?.sphere
    ? details.outline.map(([x, y]) => [x / details.sphere.size[1], y / details.sphere.size[0]])
    : cornersInPhoto(subject.frame, correction?.wall ?? subject.wall);
  outline.setAttribute(
    "points",
    shares.map(([x, y]) => [x * photo.size[0], y * photo.size[1]]).join(" "),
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
