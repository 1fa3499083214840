// A drawing that zooms and pans, by wheel, buttons, pointer or keyboard.

import { element, shape } from "report/dom.js";

export const ARROWS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const MOST_ZOOM = 400;
const CLICK_PIXELS = 4;

export class Pane {
  /** If set, it has `drag(from, to)` and `drop(from, to, isClick)`, and takes the pointer's drags. */
  tool = null;
  onclick = null;

  constructor(frame, label) {
    this.frame = frame;
    this.svg = shape("svg", { tabindex: 0, role: "img", "aria-label": label });
    const buttons = [
      ["+", "Zoom in", () => this.zoom(1.5)],
      ["−", "Zoom out", () => this.zoom(1 / 1.5)],
      ["Fit", "Show all", () => this.look(this.whole)],
    ].map(([text, ariaLabel, onclick]) => element("button", { ariaLabel, onclick }, text));
    frame.append(this.svg, element("div", { className: "zoom" }, ...buttons));
    this.fit([0, 0, 1, 1]);
    this.svg.onwheel = (event) => {
      event.preventDefault();
      this.zoom(event.deltaY < 0 ? 1.25 : 0.8, this.pointOf(event));
    };
    this.svg.onpointerdown = (event) => this.#follow(event);
    this.svg.onkeydown = (event) => this.#press(event);
  }

  /** Left, top, width and height of all that there is to see. */
  fit(box) {
    this.whole = box;
    this.frame.style.setProperty("--aspect", box[2] / box[3]);
    this.look(box);
  }

  look(box) {
    this.box = box;
    this.svg.setAttribute("viewBox", box.join(" "));
    this.frame.classList.toggle("zoomed", box[2] < 0.99 * this.whole[2]);
  }

  zoom(factor, centre = null) {
    const [left, top, width, height] = this.box;
    const [x, y] = centre ?? [left + width / 2, top + height / 2];
    if (width / factor >= this.whole[2]) return this.look(this.whole);
    const share = Math.max(1 / factor, this.whole[2] / MOST_ZOOM / width);
    this.look([x + (left - x) * share, y + (top - y) * share, width * share, height * share]);
  }

  pan(right, down) {
    const [left, top, width, height] = this.box;
    this.look([left + right, top + down, width, height]);
  }

  /** The drawing's units in a pixel of the screen. */
  get unit() {
    return 1 / this.svg.getScreenCTM().a;
  }

  pointOf({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.svg.getScreenCTM().inverse(),
    );
    return [x, y];
  }

  #follow(down) {
    if (!down.isPrimary || down.button > 1) return;
    const { svg } = this;
    const tool = down.shiftKey || down.button ? null : this.tool;
    const from = this.pointOf(down);
    let isClick = true;
    svg.setPointerCapture(down.pointerId);
    svg.onpointermove = (event) => {
      isClick &&= Math.hypot(event.x - down.x, event.y - down.y) < CLICK_PIXELS;
      const to = this.pointOf(event);
      if (isClick) return;
      if (tool) tool.drag(from, to);
      else this.pan(from[0] - to[0], from[1] - to[1]);
    };
    svg.onpointerup = (event) => {
      if (tool) tool.drop(from, this.pointOf(event), isClick);
      else if (isClick) this.onclick?.(from);
    };
    svg.onlostpointercapture = () => {
      svg.onpointermove = svg.onpointerup = null;
    };
  }

  #press(event) {
    const factor = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (factor !== undefined) this.zoom(factor, this.tool?.cursor);
    else if (this.tool) return this.tool.press(event);
    else if (event.key in ARROWS && this.frame.classList.contains("zoomed")) {
      this.pan(...ARROWS[event.key].map((way) => (way * this.box[2]) / 10));
    } else return;
    event.preventDefault();
  }
}
