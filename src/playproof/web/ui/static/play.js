// A person plays: keys go to the server, and pictures come back.
import { Buttons } from "./buttons.js";
import { $, $$, busy, guarded, sentence } from "./common.js";
import { showScore } from "./score.js";
import { Screen, decode } from "./screen.js";

const MOST_UNANSWERED = 4; // frames; beyond that the game waits for the server, and does not run blind

const [board, panel] = [$("#board"), $("#panel")];
const [screen, rate] = [new Screen($(".screen", board)), Number(board.dataset.rate)];
const socket = new WebSocket(`ws://${location.host}/api/play`);
const early = [board.dataset.begin]; // what is sent before the socket is open
let [unanswered, views, over, running, shown] = [1, 0, false, false, Promise.resolve()];

function send(move) {
  if (over) return;
  unanswered++;
  if (socket.readyState === WebSocket.CONNECTING) early.push(JSON.stringify(move));
  else socket.send(JSON.stringify(move));
}

/** The reason takes the place of the moves, which would no longer do anything. */
function halt(reason) {
  over = true;
  if (rate) run(false);
  if (!views) screen.say("It could not be opened.", true);
  panel.replaceChildren(Object.assign(document.createElement("p"), { className: "card halted", role: "alert", textContent: sentence(reason) }));
}

async function show(view) {
  if (view.error) return halt(view.error);
  if (view.over === undefined) return; // the key meant nothing
  if (view.place && location.pathname !== `/play${view.place}`) history.replaceState(null, "", `/play${view.place}`);
  const [pictures, number] = [await Promise.all(view.pictures.map(decode)), ++views];
  if (rate || number === 1) pictures.slice(-1).forEach((picture) => screen.draw(picture));
  else if (pictures.length) {
    const now = performance.now();
    screen.animate(pictures, now, now + 1000 * view.seconds, () => number === views);
  }
  if (view.panel) {
    const focused = $$("button", panel).indexOf(document.activeElement);
    panel.innerHTML = view.panel; // escaped by the server
    if (focused >= 0) ($$("button", panel)[focused] ?? $("button", panel)).focus({ preventScroll: true });
  }
  board.dataset.turn = view.turn ?? "end";
  if (rate && number === 1) run(false);
  if (view.over && !over) {
    over = true;
    if (rate) run(false);
    board.classList.add("over");
    if (view.place) await showScore(view.place);
    else halt("this episode ended with no choice to make: try another seed");
  }
}

function run(go) {
  running = go && !over;
  $("#paused").hidden = running || over;
}

/** Sends the frames that are due. The page's clock sets the pace, so a hidden tab stands still. */
function tick(now, due = now) {
  // A display's refreshes never quite match the game's frames, so one that is nearly due goes now.
  if (!running || unanswered >= MOST_UNANSWERED || now - due > 250) due = now;
  for (; running && due <= now + 2 && unanswered < MOST_UNANSWERED; due += 1000 / rate) send({ held: buttons.take() });
  requestAnimationFrame((next) => tick(next, due));
}

const buttons = new Buttons((button, repeated) => {
  if (rate) run(views > 0);
  else if (!repeated || !unanswered) send({ held: [button] });
});

socket.onopen = () => early.forEach((message) => socket.send(message));
socket.onmessage = ({ data }) => {
  unanswered--;
  shown = shown.then(guarded(() => show(JSON.parse(data)))); // in order, though decoding takes its time
};
socket.onclose = async () => {
  await shown;
  if (!over) halt("this game has moved to another tab, or the server has stopped. Nothing is lost: reload to go on");
};

panel.addEventListener("click", ({ target }) => {
  const data = target.closest("button")?.dataset ?? {};
  if ("choice" in data) send({ choice: data.choice });
  if ("written" in data) send({ choice: $("textarea", panel).value });
});
$("canvas[data-clicks]", board)?.addEventListener("click", ({ target, offsetX, offsetY }) => {
  const shares = [offsetX / target.clientWidth, offsetY / target.clientHeight];
  send({ click: shares.map((share) => Math.min(Math.max(share, 0), 1)) });
});
addEventListener("keydown", (event) => {
  if (rate && event.key === "Escape") run(false);
  if (!busy(event) && !event.repeat && /^[1-9]$/.test(event.key)) $$("[data-choice]", panel)[event.key - 1]?.click();
});
if (rate) {
  for (const moment of ["blur", "covered"]) addEventListener(moment, () => run(false));
  $("#setup")?.addEventListener("focusin", () => run(false));
  requestAnimationFrame(tick);
}

// After the first move the address is the run's, so the form has to name its own.
if ($("#setup")) $("#setup").action = location.pathname;
