// The list of results: filtering, and choosing some to compare.
import { $, $$, busy, guarded, post, refresh } from "./common.js";

const [example, filter] = [$("#example"), $("#filter")];
const chosen = new Map(JSON.parse(sessionStorage.getItem("chosen"))); // labels by id, in the order of choosing

function showPlaying(playing) {
  example.disabled = playing;
  example.ariaBusy = playing ? "true" : null;
  example.textContent = playing ? "Playing…" : "Play an example";
}

if (example) {
  addEventListener("pageshow", () => showPlaying(false));
  example.onclick = guarded(async () => {
    showPlaying(true);
    try {
      location = (await post("example")).url;
    } catch (error) {
      showPlaying(false);
      throw error;
    }
  });
}

function showChosen() {
  sessionStorage.setItem("chosen", JSON.stringify([...chosen]));
  for (const box of $$("#found [type=checkbox]")) box.checked = chosen.has(box.value);
  const [first, second] = chosen.values();
  $("#chosen").hidden = !first;
  const rivals = chosen.size > 2 ? `${chosen.size - 1} others` : second;
  $("#chosen span").textContent = second ? `${first} against ${rivals}` : `${first}: choose one more`;
  $("#chosen a").hidden = !second;
  $("#chosen a").href = `/compare?${new URLSearchParams([...chosen.keys()].map((id) => ["run", id]))}`;
}

if (filter) {
  for (const moment of ["pageshow", "followed"]) addEventListener(moment, showChosen);
  $("#chosen button").onclick = () => (chosen.clear(), showChosen());
  filter.onsubmit = (event) => event.preventDefault();
  filter.oninput = guarded(() => refresh(filter, "#found").then(showChosen));

  addEventListener("change", ({ target }) => {
    if (target.type !== "checkbox") return;
    if (target.checked) chosen.set(target.value, target.dataset.label);
    else chosen.delete(target.value);
    showChosen();
  });

  addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step && (!busy(event) || event.target === filter.words)) {
      const column = $$(event.target.type === "checkbox" ? "#found [type=checkbox]" : "#found .whole-row");
      column[column.indexOf(event.target) + step]?.focus();
      event.preventDefault();
    } else if (event.key === "/" && !busy(event)) {
      filter.words.select();
      event.preventDefault();
    }
  });
}
