// A stored episode, alone or beside another player's on the same seed.
import { $, guarded, post, sentence } from "./common.js";
import { Viewer } from "./viewer.js";

const viewer = new Viewer();
const episode = { run: $("#episode").dataset.run, episode: Number($("#episode").dataset.episode) };
const [query, picker] = [new URLSearchParams(location.search), $("#beside")];

async function setBeside(who) {
  let view = null;
  if (viewer.second.view) await viewer.load(viewer.second, null); // some games play only one episode at a time
  if (who.startsWith("code:")) view = await viewer.first.call("branch", { player: who.slice("code:".length) });
  else if (who) view = await post("stored", { ...episode, beside: who });
  viewer.beside = who;
  await viewer.load(viewer.second, view);
}

picker.onchange = guarded(() => (picker.blur(), setBeside(picker.value)));

try {
  await viewer.load(viewer.first, await post("stored", episode), Number.parseInt(query.get("turn")) || 0);
} catch (error) {
  viewer.first.screen.say(sentence(error.message), true);
}
await guarded(async () => {
  if (!viewer.first.view) return;
  if (query.has("with")) await setBeside(query.get("with"));
  if (query.has("branch")) await viewer.load(viewer.second, await post(`views/${encodeURIComponent(query.get("branch"))}/status`));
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
