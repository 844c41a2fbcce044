// The bar at the top, and what works alike on every page.
import { $, $$, busy, localTimes } from "./common.js";
import { follow } from "./follow.js";

$("#theme").onclick = () => {
  const root = document.documentElement;
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  localStorage.setItem("theme", (root.dataset.theme = dark ? "light" : "dark"));
};

// A game must not go on, or spend, behind whatever covers it.
const cover = () => dispatchEvent(new Event("covered"));
const showKeys = () => (cover(), $("#keys").showModal());
$("#show-keys").onclick = showKeys;
addEventListener("toggle", ({ target }) => target.matches(".settings[open]") && cover(), true);

addEventListener("keydown", (event) => {
  const popover = $(".settings[open]");
  if (event.key === "Escape" && popover) {
    popover.open = false;
    $("summary", popover).focus();
  }
  if (busy(event)) return;
  if (event.key === "?") showKeys();
  // A long row of links is one stop for Tab, and the arrows move along it.
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const row = event.target.closest?.("[data-roving]");
  if (step && row) $$("a", row)[$$("a", row).indexOf(event.target) + step]?.focus();
});

addEventListener("click", (event) => {
  for (const popover of $$(".settings[open]")) popover.open = popover.contains(event.target);
  // Another tab keeps the level and the seed that the form shows.
  const tab = event.target.closest(".tabs a");
  if (tab && $("#setup")) {
    const address = new URL(tab.href);
    for (const field of $$("#setup :is([name=level], [name=seed])")) address.searchParams.set(field.name, field.value);
    tab.href = address;
  }
});

// After a mouse click, Space belongs to the game again. This comes first, or a dialog would hand the focus back.
const letGo = (event) => event.detail && !event.target.closest("dialog") && event.target.closest("button, summary")?.blur();
addEventListener("click", letGo, true);

// A page that the browser kept for Back shows an old store, and its episodes have been closed.
addEventListener("pageshow", (event) => event.persisted && location.reload());

localTimes();
follow();
