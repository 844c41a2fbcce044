// Setting up a player, and watching it play.
import { $, $$, busy, guarded, post, queryOf, refresh } from "./common.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const [form, pane] = [$("#setup"), viewer.first];

function remember(view) {
  history.replaceState(null, "", `?${queryOf(form)}${view ? `&open=${view.name}` : ""}`);
}

async function show(view, turn = 0) {
  [$("#idle").hidden, viewer.element.hidden] = [Boolean(view), !view];
  remember(view);
  viewer.second.load(null);
  await viewer.load(pane, view, turn);
}

viewer.addEventListener("change", () => {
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
addEventListener("keydown", (event) => pane.view && !busy(event) && $$("[data-pick]")[event.key - 1]?.click());

const query = new URLSearchParams(location.search);
if (query.has("open")) {
  guarded(async () => {
    remember(null);
    const view = await post(`views/${encodeURIComponent(query.get("open"))}/status`);
    // Only turns that have been played, so that following a link spends nothing.
    const known = view.turns - !view.ended;
    if (known >= 0) await show(view, Math.min(known, Number.parseInt(query.get("turn") ?? known) || 0));
  })();
} else $("#start").focus({ preventScroll: true });
