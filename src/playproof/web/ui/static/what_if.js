// The dialog in which a decision is asked again, or forced.
import { $, $$, sentence } from "./common.js";

// Edits by field, so that they outlast the dialog. Those to instructions serve wherever the same ones were given.
const drafts = new Map();

export async function whatIf(viewer, pane, role) {
  viewer.pause();
  const [dialog, place] = [$("#what-if"), { turn: pane.turn, role }];
  dialog.innerHTML = (await pane.call("editor", place)).html; // escaped by the server
  const form = $("form", dialog);
  // What was not edited stays exactly as it was asked, even where showing it changed a character.
  const edited = (name) => (form[name] && form[name].value !== form[name].defaultValue ? form[name].value : null);
  const change = () => ({ ...place, instructions: edited("instructions"), player: form.player?.value });
  const fields = $$("textarea", form);
  const key = (field) => JSON.stringify([field.name, field.name === "instructions" || place, field.defaultValue]);

  function noteEdits() {
    for (const field of fields) drafts.set(key(field), field.value);
    $("[data-do=undo]", form).hidden = fields.every((field) => edited(field.name) === null);
    $("#only-asked", form).hidden = edited("facts") === null && edited("options") === null;
    if (form.with_edit) $("#with-edit", form).hidden = edited("instructions") === null;
  }

  /** A forced choice is the only change, unless the edit is asked for too. */
  async function branch(choice = null) {
    const instructions = choice === null || form.with_edit?.checked ? edited("instructions") : null;
    // Some games play only one episode at a time.
    if (pane === viewer.first && viewer.second.view) await viewer.load(viewer.second, null);
    const view = await pane.call("branch", { ...change(), instructions, choice });
    dialog.close();
    viewer.beside = null;
    await viewer.load(viewer.second, view, place.turn);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) await viewer.play();
  }

  const actions = {
    close: () => dialog.close(),
    undo: () => (fields.forEach((field) => (field.value = field.defaultValue)), noteEdits()),
    force: (button) => branch(button.value),
    write: () => branch(form.written.value),
    branch: () => branch(),
    ask: async () => {
      $(".answered", form).textContent = "Asking…";
      const question = { facts: edited("facts"), options: edited("options"), player: form.asked.value };
      $(".answered", form).innerHTML = await viewer.waitFor(pane.call("ask", { ...change(), ...question })).then(
        (reply) => reply.html,
        (error) => ($(".answered", form).replaceChildren(), Promise.reject(error)),
      );
    },
    save: async () => {
      const { text } = await pane.call("prompt", change());
      const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
      Object.assign(document.createElement("a"), { href, download: "prompt.txt" }).click();
    },
  };

  for (const field of fields) field.value = drafts.get(key(field)) ?? field.value;
  noteEdits();
  form.oninput = noteEdits;
  form.onsubmit = (event) => event.preventDefault();
  form.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) $("[data-do=ask]", form).click();
  });
  for (const button of $$("[data-do]", form)) {
    button.onclick = async () => {
      if (button.ariaBusy) return;
      [button.ariaBusy, $(".problem", form).hidden] = ["true", true];
      try {
        await actions[button.dataset.do](button);
      } catch (error) {
        Object.assign($(".problem", form), { hidden: false, textContent: sentence(error.message) });
        if (!dialog.open) dialog.showModal();
        $(".problem", form).scrollIntoView({ block: "nearest" });
      }
      button.ariaBusy = null;
    };
  }
  dialog.showModal();
}
