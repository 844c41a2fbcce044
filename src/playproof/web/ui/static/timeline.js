// The slider, with a lane of marks for each player.
import { $, $$ } from "./common.js";

const KINDS = ["plan", "departure", "fallback"];

export class Timeline {
  #drawn = "";

  constructor(viewer) {
    this.viewer = viewer;
    this.slider = $(".timeline input", viewer);
  }

  show(turn, views) {
    const ended = views.every((view) => view.ended);
    const length = Math.max(0, ...views.map((view) => view.turns - !view.ended));
    const position = ended && turn >= length ? "The end" : `Turn ${turn.toLocaleString()}`;
    $(".position", this.viewer).textContent = position + (ended && turn < length ? ` of ${length.toLocaleString()}` : "");
    Object.assign(this.slider, { max: length, value: turn, ariaValueText: position });
    const state = JSON.stringify(views.map(({ name, turns, ended }) => [name, turns, ended]));
    if (state !== this.#drawn) this.#draw(views, Math.max(1, length));
    this.#drawn = state;
  }

  #draw(views, length) {
    const lanes = views.map((view, lane) => {
      const tick = (turn, top, height) => `M${turn} ${4 * lane + top}v${height}`;
      const marks = KINDS.map(
        (kind, row) => `<path class="${kind}" d="${view.marks[kind].map((turn) => tick(turn, 0.35 + row * 1.1, 1.1)).join("")}"/>`,
      );
      const end = view.ended ? `<path class="end" d="${tick(view.turns, 0.1, 3.8)}"/>` : "";
      return `<rect y="${4 * lane + 0.2}" width="${Math.min(view.turns, length)}" height="3.6"/>${marks.join("")}${end}`;
    });
    const svg = $(".timeline svg", this.viewer);
    svg.setAttribute("viewBox", `0 0 ${length} ${4 * views.length}`);
    svg.innerHTML = lanes.join("");
    for (const button of $$("[data-mark]", this.viewer)) {
      const count = views[0].marks[button.dataset.mark].length;
      $("b", button).textContent = count.toLocaleString();
      button.disabled = !count;
    }
  }
}
