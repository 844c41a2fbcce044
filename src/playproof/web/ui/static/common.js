// What every page's script needs.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export async function post(path, body = {}) {
  const response = await fetch(`/api/${path}`, { method: "POST", body: JSON.stringify(body) }).catch(() => {
    throw new Error("the server does not answer: is `playproof ui` still running?");
  });
  const reply = await response.json();
  if (reply.spent) $("#spent").textContent = reply.spent;
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

let toastTimer;

export function toast(text, bad = false) {
  const box = $("#toast");
  box.textContent = sentence(text);
  box.className = bad ? "shown bad" : "shown";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (box.className = ""), bad ? 12000 : 2500);
}

// A first word such as a file's name keeps its case.
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()) + (/[.?]$/.test(text) ? "" : ".");

/** A listener whose errors are shown to the user. */
export const guarded = (work) => async (...given) => {
  try {
    return await work(...given);
  } catch (error) {
    toast(error.message, true);
  }
};

/** Whether a key is meant for a field, a dialog or the browser, and so is no shortcut. */
export function busy(event) {
  const field = event.target.closest?.("textarea, select:not(.speed, #beside), input:not([type=range], [type=checkbox])");
  return Boolean(field || $("dialog[open], .settings[open]") || event.ctrlKey || event.metaKey || event.altKey);
}

export const queryOf = (form) => new URLSearchParams(new FormData(form)).toString();

export const fetchPage = async (url) => new DOMParser().parseFromString(await (await fetch(url)).text(), "text/html");

let latest = 0;

/** Shows the part of this page that a form's new values lead to. A later call wins. */
export async function refresh(form, part) {
  const [url, call] = [`${location.pathname}?${queryOf(form)}`, ++latest];
  const page = await fetchPage(url);
  if (call !== latest) return;
  if (!$(part, page)) throw new Error($(".empty p", page).textContent);
  $(part).replaceWith($(part, page));
  history.replaceState(null, "", url);
  localTimes();
}

export function localTimes(within = document) {
  const form = { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  for (const time of $$("time[datetime]", within)) {
    const date = new Date(time.dateTime);
    const year = date.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
    time.textContent = date.toLocaleString(undefined, { ...form, year });
  }
}
