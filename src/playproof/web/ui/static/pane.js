// One player's episode in the viewer: its screen and panel, and the scenes that are in hand.
import { $, $$, post } from "./common.js";
import { Screen, decode } from "./screen.js";

export class Pane {
  view = null; // how the server says that it stands
  turn = -1; // the one that is shown
  #ahead = new Map(); // scenes by turn, for play at one speed
  #speed = 0;
  #fetching = null;
  #folds = new Map();
  #name = Object.assign(document.createElement("h2"), { className: "panel-name" });

  constructor(viewer, place) {
    this.screen = new Screen($(`.screen.${place}`, viewer));
    this.panel = $(`.panel.${place}`, viewer);
    addEventListener("pagehide", () => {
      if (this.view) navigator.sendBeacon(`/api/views/${this.view.name}/${this.view.outlives_page ? "leave" : "close"}`);
    });
    this.panel.addEventListener("click", ({ target }) => {
      const fold = target.closest("summary")?.parentElement;
      if (fold) this.#folds.set(fold.dataset.fold, !fold.open);
    });
  }

  load(view) {
    if (this.view) this.call("close").catch(() => {}); // it may be closed already
    [this.view, this.turn, this.#ahead, this.#fetching] = [view, -1, new Map(), null];
    this.screen.clear();
    this.panel.replaceChildren();
    if (view) this.#label();
  }

  async call(action, body) {
    const { name } = this.view;
    const reply = await post(`views/${name}/${action}`, body);
    // Replies can overtake each other, and an episode only ever grows.
    if (reply.name === this.view?.name && reply.turns >= this.view.turns && reply.ended >= this.view.ended) {
      this.view = reply;
      this.#label();
    }
    return reply;
  }

  get last() {
    return this.view.ended ? this.view.turns : Infinity;
  }

  /** A live episode gets there in stretches, and `wanted` may cancel the rest. */
  async still(turn, wanted) {
    for (;;) {
      const reply = await this.call("scenes", { turn: Math.min(turn, Number.MAX_SAFE_INTEGER) });
      const [scene] = reply.scenes;
      if (scene.turn >= turn || reply.ended || !wanted(scene)) return decoded(scene);
    }
  }

  /** The scene to play at this turn, with the following ones on their way. Once it is not `wanted`, nothing more is asked for. */
  async moving(turn, speed, wanted) {
    if (speed !== this.#speed) [this.#ahead, this.#fetching, this.#speed] = [new Map(), null, speed];
    while (wanted() && !this.#ahead.has(Math.min(turn, this.last))) await this.#fetch(turn);
    if (!wanted()) return;
    const scene = this.#ahead.get(Math.min(turn, this.last));
    for (const kept of this.#ahead.keys()) if (kept <= turn) this.#ahead.delete(kept);
    let [next, inHand] = [turn + 1, 0];
    for (; this.#ahead.has(next); next++) inHand += this.#ahead.get(next).seconds + this.#ahead.get(next).hold;
    // Where a visitor has a say, a turn that is played early would be played without it.
    if (next <= this.last && inHand < speed / 3 && !this.view.steered) this.#fetch(next).catch(() => {}); // met again when it is due
    return scene;
  }

  #fetch(turn) {
    const ahead = this.#ahead;
    return (this.#fetching ??= this.call("scenes", { turn, speed: this.#speed })
      .then(({ scenes }) => Promise.all(scenes.map(decoded)))
      .then((scenes) => scenes.forEach((scene) => ahead.set(scene.turn, scene)))
      .finally(() => ahead === this.#ahead && (this.#fetching = null)));
  }

  show(scene) {
    this.turn = scene.turn;
    if (scene.pictures.length) this.screen.draw(scene.pictures.at(-1));
    else if (scene.panel) this.screen.say("");
    if (!scene.panel) return;
    const focused = $$("button, summary", this.panel).indexOf(document.activeElement);
    this.panel.innerHTML = scene.panel; // escaped by the server
    this.panel.prepend(this.#name);
    if ($(".costly", this.panel)) this.panel.scrollTop += $(".costly", this.panel).getBoundingClientRect().top - this.panel.getBoundingClientRect().top;
    for (const fold of $$("[data-fold]", this.panel)) fold.open = this.#folds.get(fold.dataset.fold) ?? fold.open;
    $$("button, summary", this.panel)[focused]?.focus({ preventScroll: true });
  }

  #label() {
    const { label } = this.view;
    const run = this.view.run.startsWith(`${label} `) ? this.view.run.slice(label.length + 1) : this.view.run;
    this.#name.textContent = run ? `${label} (${run})` : label;
    $(".who", this.screen.element).textContent = label;
    $(".which", this.screen.element).textContent = run;
    $(".remark", this.screen.element).textContent = this.view.remark;
  }
}

async function decoded(scene) {
  return { ...scene, pictures: await Promise.all(scene.pictures.map(decode)) };
}
