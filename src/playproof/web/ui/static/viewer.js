// One or two episodes, played turn by turn on one timeline.
import { $, busy, guarded, post, toast } from "./common.js";
import { Pane } from "./pane.js";
import { until } from "./screen.js";
import { Timeline } from "./timeline.js";
import { whatIf } from "./what_if.js";

const KEYS = {
  " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "first", End: "last",
  "+": "faster", "=": "faster", "-": "slower", j: "divergence", c: "link", w: "whatIf",
};
const MARK_KEYS = { f: "fallback", d: "departure", p: "plan" };

export class Viewer extends EventTarget {
  turn = 0;
  playing = false;
  #operation = 0; // raised to call off whatever is under way

  constructor() {
    super();
    const element = (this.element = $("#viewer"));
    [this.first, this.second] = ["first", "second"].map((place) => new Pane(element, place));
    this.timeline = new Timeline(element);
    this.speed = $(".speed", element);
    this.timeline.slider.oninput = guarded(() => this.#scrub());
    element.addEventListener("click", guarded((event) => this.#click(event)));
    document.addEventListener("visibilitychange", () => document.hidden && this.pause()); // nobody is watching
    addEventListener("covered", () => this.pause());
    addEventListener("keydown", guarded((event) => this.#key(event)));
  }

  get panes() {
    return [this.first, this.second].filter((pane) => pane.view);
  }

  get last() {
    return Math.max(...this.panes.map((pane) => pane.last));
  }

  async load(pane, view, turn = this.turn) {
    this.pause();
    pane.load(view);
    this.element.classList.toggle("paired", Boolean(this.second.view));
    this.element.classList.toggle("unpictured", this.first.view?.draws === false);
    this.element.classList.toggle("with-cards", Boolean(this.first.view?.has_cards));
    if (this.first.view) await this.seek(turn);
  }

  /** Shows a branch that a link names, but only at a turn that has been played: following a link spends nothing. */
  async reopenBranch(name, turn) {
    const view = await post(`views/${encodeURIComponent(name)}/status`);
    if (view.ended || view.turns) await this.load(this.second, view, view.ended ? turn : Math.min(turn, view.turns - 1));
  }

  async seek(turn) {
    this.pause();
    const operation = this.#operation;
    this.turn = turn = Math.max(0, Math.min(turn, this.last));
    const onProgress = (pane) => (scene) => operation === this.#operation && (this.#position(scene.turn), pane.view);
    const panes = this.panes;
    const scenes = await this.waitFor(Promise.all(panes.map((pane) => pane.still(turn, onProgress(pane)))));
    if (operation === this.#operation) this.#show(panes, scenes);
  }

  async play(steps = Infinity) {
    if (this.turn >= this.last && steps > 1) await this.seek(0);
    this.pause();
    const operation = this.#operation;
    const wanted = () => operation === this.#operation;
    this.#setPlaying(steps > 1);
    try {
      for (let due = 0; wanted() && steps-- > 0 && this.turn < this.last; ) {
        const [turn, speed] = [this.turn + 1, Number(this.speed.value)];
        const panes = this.panes.filter((pane) => pane.turn < pane.last);
        const scenes = await this.waitFor(Promise.all(panes.map((pane) => pane.moving(turn, speed, wanted))));
        if (!wanted()) return;
        const longest = (part) => (1000 / speed) * Math.max(0, ...scenes.map((scene) => scene[part]));
        const from = Math.max(due, performance.now() - 50);
        due = from + longest("seconds");
        await Promise.all(panes.map((pane, index) => pane.screen.animate(scenes[index].pictures, from, due, wanted)));
        if (wanted()) this.#show(panes, scenes);
        await until((due += longest("hold")));
      }
    } finally {
      if (wanted()) this.pause();
    }
  }

  pause() {
    this.#operation++;
    this.#setPlaying(false);
  }

  #setPlaying(playing) {
    this.playing = playing;
    this.element.classList.toggle("playing", playing);
    $("[data-act=toggle]", this.element).ariaLabel = playing ? "Pause" : "Play";
    this.dispatchEvent(new Event("change"));
  }

  async waitFor(work) {
    const timer = setTimeout(() => this.element.classList.add("thinking"), 300);
    // A model that keeps failing is tried again for a while, and meanwhile the page says so.
    const checking = setInterval(() => this.panes.forEach((pane) => pane.call("status").catch(() => {})), 1500);
    try {
      return await work;
    } finally {
      clearTimeout(timer);
      clearInterval(checking);
      this.element.classList.remove("thinking");
    }
  }

  #show(panes, scenes) {
    panes.forEach((pane, index) => pane.show(scenes[index]));
    const plans = !this.second.view && $(".plans", this.first.panel);
    if (plans || this.second.view) $(".context", this.element).replaceChildren(plans || "");
    this.#position(Math.max(...this.panes.map((pane) => pane.turn)));
    this.dispatchEvent(new Event("change"));
  }

  #position(turn) {
    this.element.dataset.turn = this.turn = turn;
    this.timeline.show(turn, this.panes.map((pane) => pane.view));
  }

  /** A drag asks for one turn at a time, and then for wherever it has got to. */
  async #scrub() {
    this.dragged = this.timeline.slider.valueAsNumber;
    if (this.scrubbing) return;
    this.scrubbing = true;
    try {
      for (let shown; shown !== this.dragged; ) await this.seek((shown = this.dragged));
    } finally {
      this.scrubbing = false;
    }
  }

  #toMark(kind, backwards) {
    const turns = this.first.view.marks[kind];
    const turn = backwards ? turns.findLast((each) => each < this.turn) : (turns.find((each) => each > this.turn) ?? turns[0]);
    return turn === undefined ? toast(`there is no ${kind} to go to`) : this.seek(turn);
  }

  #actions = {
    toggle: () => (this.playing ? this.seek(this.turn) : this.play()),
    back: (far) => this.seek(this.turn - (far ? 10 : 1)),
    forward: (far) => this.seek(this.turn + (far ? 10 : 1)),
    first: () => this.seek(0),
    last: () => this.seek(Infinity),
    faster: () => (this.speed.selectedIndex = Math.min(this.speed.selectedIndex + 1, this.speed.length - 1)),
    slower: () => (this.speed.selectedIndex = Math.max(this.speed.selectedIndex - 1, 0)),
    single: () => this.load(this.second, null),
    whatIf: () => $("[data-what-if]", this.first.panel)?.click(),
    link: async () => {
      await navigator.clipboard.writeText(this.link());
      toast("the link to this moment is copied");
    },
    divergence: async () => {
      if (!this.second.view) return;
      const { turn } = await this.waitFor(this.second.call("divergence", { name: this.first.view.name }));
      if (turn !== null) return this.seek(turn);
      await this.second.call("status"); // plain code has played on to look
      toast(`they have made the same choices ${this.panes.every((pane) => pane.view.ended) ? "throughout" : "so far"}`);
    },
  };

  /** A stored episode has a permanent link. Any other has one for as long as the server keeps it open. */
  link() {
    const url = new URL(this.first.view.link ?? location.pathname + location.search, location);
    if (!this.first.view.link) url.searchParams.set("open", this.first.view.name);
    for (const name of ["with", "branch"]) url.searchParams.delete(name);
    if (this.second.view) url.searchParams.set(...(this.beside ? ["with", this.beside] : ["branch", this.second.view.name]));
    url.searchParams.set("turn", this.turn);
    return url.href;
  }

  async #click(event) {
    const data = event.target.closest("button")?.dataset ?? {};
    if (!this.first.view) return;
    if (data.act) await this.#actions[data.act](event.shiftKey);
    if (data.mark) await this.#toMark(data.mark, event.shiftKey);
    if (data.turn) await this.seek(Number(data.turn));
    if (data.whatIf) await whatIf(this, this.second.panel.contains(event.target) ? this.second : this.first, data.whatIf);
  }

  async #key(event) {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const pressesAButton = key === " " && event.target.closest("button, summary, input[type=checkbox]");
    if (!this.first.view || busy(event) || pressesAButton || !(KEYS[key] || MARK_KEYS[key])) return;
    event.preventDefault();
    await (KEYS[key] ? this.#actions[KEYS[key]](event.shiftKey) : this.#toMark(MARK_KEYS[key], event.shiftKey));
  }
}
