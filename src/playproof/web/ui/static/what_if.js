// The dialog in which a decision is asked again, or forced.
import { $, $$, sentence } from "./common.js";

export async function whatIf(viewer, pane, role) {
  viewer.pause();
  const [dialog, place] = [$("#what-if"), { turn: pane.turn, role }];
  dialog.innerHTML = (await pane.call("editor", place)).html; // escaped by the server
  const form = $("form", dialog);
  // What was not edited stays exactly as it was asked, even where showing it changed a character.
  const edited = (name) => (form[name] && form[name].value !== form[name].defaultValue ? form[name].value : null);
  const change = () => ({ ...place, instructions: edited("instructions"), player: form.player.value });

  async function branch(choice = null) {
    // Some games play only one episode at a time.
    if (pane === viewer.first && viewer.second.view) await viewer.load(viewer.second, null);
    const view = await pane.call("branch", { ...change(), choice });
    dialog.close();
    viewer.beside = null;
    await viewer.load(viewer.second, view, place.turn);
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) await viewer.play();
  }

  const actions = {
    close: () => dialog.close(),
    force: (button) => branch(button.value),
    write: () => branch(form.written.value),
    branch: () => branch(),
    ask: async () => {
      $(".answered", form).textContent = "Asking…";
      const question = { facts: edited("facts"), options: edited("options"), player: form.asked.value };
      $(".answered", form).innerHTML = await pane.call("ask", { ...change(), ...question }).then(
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
