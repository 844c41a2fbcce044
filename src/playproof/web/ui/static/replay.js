// A stored episode, alone or beside another player's on the same seed.
import { $, guarded, post, sentence } from "./common.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const episode = { run: $("#episode").dataset.run, episode: Number($("#episode").dataset.episode) };
const [query, picker] = [new URLSearchParams(location.search), $("#beside")];
// It may be past the end of the first player's episode.
const linked = query.get("turn") === "end" ? Infinity : Number.parseInt(query.get("turn")) || 0;

async function setBeside(who, turn) {
  let view = null;
  if (viewer.second.view) await viewer.load(viewer.second, null); // some games play only one episode at a time
  if (who.startsWith("code:")) view = await viewer.first.call("branch", { player: who.slice("code:".length) });
  else if (who) view = await post("stored", { ...episode, beside: who });
  viewer.beside = who;
  await viewer.load(viewer.second, view, turn);
}

picker.onchange = guarded(() => setBeside(picker.value, viewer.turn));

try {
  await viewer.load(viewer.first, await post("stored", episode), linked);
} catch (error) {
  viewer.first.screen.say(sentence(error.message), true);
}
await guarded(async () => {
  if (!viewer.first.view) return;
  if (query.has("with")) await setBeside(query.get("with"), linked);
  if (query.has("branch")) await viewer.reopenBranch(query.get("branch"), linked);
})();

let timer;
function follow() {
  picker.value = (viewer.second.view && viewer.beside) || "";
  picker.selectedIndex = Math.max(0, picker.selectedIndex);
  // Browsers limit how often the address may change.
  timer ??= setTimeout(() => ((timer = null), history.replaceState(null, "", viewer.link())), 150);
}
if (viewer.first.view) {
  viewer.addEventListener("change", follow);
  follow();
}
