// Setting up a player, and watching it play.
import { $, $$, busy, guarded, post, queryOf, refresh } from "./common.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const [form, pane] = [$("#setup"), viewer.first];

function remember(view) {
  const open = view ? `&open=${view.name}` : "";
  const branch = view && viewer.second.view ? `&branch=${viewer.second.view.name}&turn=${viewer.turn}` : "";
  history.replaceState(null, "", `?${queryOf(form)}${open}${branch}`);
}

async function show(view, turn = 0) {
  [$("#idle").hidden, viewer.element.hidden] = [Boolean(view), !view];
  viewer.second.load(null);
  remember(view);
  await viewer.load(pane, view, turn);
}

let timer;
viewer.addEventListener("change", () => {
  // Browsers limit how often the address may change.
  if (pane.view) timer ??= setTimeout(() => ((timer = null), remember(pane.view)), 150);
  $("#stop").disabled = !pane.view || pane.view.ended;
  $("#reset").disabled = !pane.view;
  if ($("#queue")) $("#queue").textContent = pane.view?.picks.join(", ") || "nothing, so chance chooses";
});

form.onsubmit = guarded(async (event) => {
  event.preventDefault();
  if ($("#start").ariaBusy) return;
  $("#start").ariaBusy = "true";
  let view;
  try {
    await show(null); // some games play only one episode at a time
    view = await post("live", { game: form.dataset.game, query: queryOf(form) });
  } finally {
    $("#start").ariaBusy = null;
  }
  document.activeElement.blur();
  [$("#settings").open, $("#stop").disabled] = [false, false];
  await show(view);
  if (pane.view?.name === view.name && viewer.turn < viewer.last) await viewer.play();
});

// Which levels and other settings there are can follow from a setting.
form.onchange = guarded(async ({ target }) => {
  if (!target.matches("select[name^='set.']")) return;
  await refresh(form, "#fields");
  $("#settings").open = true;
  form.elements[target.name]?.focus();
  remember(pane.view);
});

// An Enter that is still held from the page before must not spend anything.
$("#start").addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
$("#stop").onclick = guarded(async () => {
  viewer.pause();
  await pane.call("stop");
  await viewer.seek(Infinity);
});
$("#reset").onclick = guarded(() => show(null).then(() => $("#start").focus()));

for (const button of $$("[data-pick]")) {
  button.onclick = guarded(async () => {
    await pane.call("pick", { name: button.dataset.pick });
    viewer.dispatchEvent(new Event("change"));
  });
}
addEventListener("keydown", (event) => {
  const pick = pane.view && !busy(event) && $$("[data-pick]")[event.key - 1];
  const starts = event.key === "Enter" && !pane.view && !event.repeat && !event.target.closest("a, button, summary, dialog");
  if (pick || starts) event.preventDefault();
  if (pick) pick.click();
  if (starts) form.requestSubmit();
});

const query = new URLSearchParams(location.search);
if (query.has("open")) {
  guarded(async () => {
    remember(null);
    const view = await post(`views/${encodeURIComponent(query.get("open"))}/status`);
    // Only turns that have been played, so that following a link spends nothing.
    const known = view.turns - !view.ended;
    const turn = Number.parseInt(query.get("turn") ?? known) || 0;
    if (known < 0) return;
    await show(view, Math.min(known, turn));
    if (query.has("branch")) await viewer.reopenBranch(query.get("branch"), view.ended ? turn : Math.min(known, turn));
  })();
} else $("#start").focus({ preventScroll: true });
