// Removing and adding windows and moving the wall's edges, with a pointer or with the keyboard.

import { holds } from "report/counting.js";
import { rectangle, shape } from "report/dom.js";
import { ARROWS } from "report/pane.js";

const KEYS =
  "Or move with the arrow keys, faster with Shift, and press Enter at the start and at the end.";
export const HINTS = {
  look: "Scroll or press + to zoom, and drag to pan.",
  remove: `Click a window to remove it or to bring it back, or drag a box around several. ${KEYS}`,
  add: `Drag from corner to corner, or click to add a window of the usual size. ${KEYS}`,
  edges: `Drag an edge. Nothing beyond it is counted. ${KEYS}`,
};
const SMALLEST = 2;
const at = ([x, y]) => [x, y, x, y];

export class Tool {
  #start = null;

  /** `change` takes the new fields of the correction. */
  constructor(name, pane, change) {
    Object.assign(this, { name, pane, change, layer: shape("g") });
  }

  /** The wall that it works on. */
  take(drawn, { removed = [], added = [] }) {
    Object.assign(this, { drawn, removed, added });
    this.cursor ??= [drawn.width / 2, drawn.height / 2];
    this.#draw();
  }

  drag(from, to) {
    this.#draw(this.name === "edges" ? this.#wall(from, to) : this.#box(from, to));
  }

  drop(from, to, isClick) {
    this.#draw();
    const box = this.#box(from, to);
    if (this.name === "edges") {
      if (!isClick) this.change({ wall: this.#wall(from, to) });
    } else if (isClick) {
      this.name === "add" ? this.#addUsual(to) : this.#toggle(to);
    } else if (Math.min(box[2] - box[0], box[3] - box[1]) >= SMALLEST) {
      this.name === "add" ? this.#add(box) : this.change(this.#without(box, true));
    }
  }

  press(event) {
    if (event.key in ARROWS) {
      const step = (event.shiftKey ? 20 : 2) * this.pane.unit;
      this.cursor = this.#clamped(this.cursor.map((x, axis) => x + step * ARROWS[event.key][axis]));
      const { box } = this.pane;
      this.pane.pan(
        ...this.cursor.map((x, i) => x - Math.min(Math.max(x, box[i]), box[i] + box[i + 2])),
      );
    } else if (event.key === "Enter" && this.#start) {
      const from = this.#start;
      this.#start = null;
      this.drop(from, this.cursor, `${from}` === `${this.cursor}`);
    } else if (event.key === "Enter" || event.key === "Escape") {
      this.#start = event.key === "Enter" ? this.cursor : null;
    } else return;
    event.preventDefault();
    this.#start ? this.drag(this.#start, this.cursor) : this.#draw();
  }

  #draw(draft = null) {
    const [[x, y], arm] = [this.cursor, 14 * this.pane.unit];
    const d = `M${x - arm} ${y}h${2 * arm}M${x} ${y - arm}v${2 * arm}`;
    const shapes = [shape("path", { class: "cursor", d })];
    if (this.name === "edges") shapes.push(rectangle(draft ?? this.drawn.wall, "edge"));
    else if (draft) shapes.push(rectangle(draft, this.name === "add" ? "draft" : "removed"));
    this.layer.replaceChildren(...shapes);
  }

  #clamped(point) {
    const size = [this.drawn.width, this.drawn.height];
    return point.map((x, axis) => Math.min(Math.max(x, 0), size[axis]));
  }

  #box(from, to) {
    const [[a, b], [c, d]] = [from, to].map((point) => this.#clamped(point).map(Math.round));
    return [Math.min(a, c), Math.min(b, d), Math.max(a, c), Math.max(b, d)];
  }

  /** With the edge that was nearest to the start moved to the end. */
  #wall(from, to) {
    const { wall } = this.drawn;
    const gaps = wall.map((side, index) => Math.abs(side - from[index % 2]));
    const edge = gaps.indexOf(Math.min(...gaps));
    const [place, opposite] = [Math.round(this.#clamped(to)[edge % 2]), wall[(edge + 2) % 4]];
    return wall.with(
      edge,
      edge < 2 ? Math.min(place, opposite - 1) : Math.max(place, opposite + 1),
    );
  }

  #windows() {
    return this.drawn.elements.filter(({ kind }) => kind === "window");
  }

  /** Each window whose middle is in the box goes whole. With `wipes`, so does any stray glass. */
  #without(box, wipes = false) {
    const grown = this.#windows()
      .filter((x) => x.bounds && holds(box, x.box))
      .map(({ bounds }) => bounds.map((x, i) => (i < 2 ? Math.floor(x) - 1 : Math.ceil(x) + 1)));
    return {
      removed: [...this.removed, ...grown, ...(wipes ? [box] : [])],
      added: this.added.filter((own) => !holds(box, own)),
    };
  }

  #toggle(point) {
    const window = this.#windows().findLast(({ box }) => holds(box, at(point)));
    if (window?.visibility === "added") {
      this.change({ added: this.added.filter((box) => box !== window.box) });
    } else if (window) {
      this.change({ removed: this.#without(window.box).removed });
    } else if (this.removed.some((box) => holds(box, at(point)))) {
      this.change({ removed: this.removed.filter((box) => !holds(box, at(point))) });
    }
  }

  /** It takes the place of any window that it covers. */
  #add(box) {
    const { removed, added } = this.#without(box);
    this.change({ removed, added: [...added, box] });
  }

  #addUsual([x, y]) {
    const gap = ({ box }) => Math.hypot((box[0] + box[2]) / 2 - x, 3 * ((box[1] + box[3]) / 2 - y));
    const [nearest] = this.#windows().sort((a, b) => gap(a) - gap(b));
    if (!nearest || holds(nearest.box, at([x, y]))) return;
    const [across, down] = [0, 1].map((axis) => (nearest.box[axis + 2] - nearest.box[axis]) / 2);
    this.drop([x - across, y - down], [x + across, y + down], false);
  }
}
