// Keeps the part of a page that is marked with data-follows up to date with the store.
import { $, $$, fetchPage, localTimes } from "./common.js";

const PAUSE = 1500; // ms between looks, and longer if the server is slow
const CONTROLS = "a, button, input, select, summary";

const isTyping = (part) => document.activeElement.matches("select, [type=number]") && part.contains(document.activeElement);
// A busy button is about to open another page, and a reload would cancel that.
const inUse = (part) => isTyping(part) || !getSelection().isCollapsed || Boolean($("button[aria-busy]"));
const identity = (control) => control.href ?? control.value ?? control.textContent;

async function update(part) {
  const address = location.href;
  const page = await fetchPage(address);
  if (address !== location.href || !part.isConnected || inUse(part)) return;
  const fresh = page.getElementById(part.id);
  if (!fresh) return location.reload(); // the first result has come, or this one has been deleted
  $("#spent").textContent = $("#spent", page).textContent;
  localTimes(fresh);
  $$("details", fresh).forEach((fold, index) => (fold.open = $$("details", part)[index]?.open));
  if (fresh.outerHTML === part.outerHTML) return;
  const focused = part.contains(document.activeElement) && identity(document.activeElement);
  const chosen = $$("select", part).map((menu) => menu.value);
  part.replaceWith(fresh);
  $$("select", fresh).forEach((menu, index) => (menu.value = chosen[index] ?? menu.value));
  $$(CONTROLS, fresh).find((control) => identity(control) === focused)?.focus({ preventScroll: true });
  dispatchEvent(new Event("followed"));
}

export async function follow() {
  for (let took = 0; $("[data-follows]"); ) {
    await new Promise((wake) => setTimeout(wake, PAUSE + 3 * took));
    const began = performance.now();
    if (!document.hidden) await update($("[data-follows]")).catch(() => {}); // the server may come back
    took = Math.min(performance.now() - began, 5000);
  }
}
