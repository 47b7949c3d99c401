// The editor's form: its text, the version that the text is based on, and requests made from it.

export const form = document.getElementById("editor");
export const words = document.getElementById("words").dataset;
export const byId = (id) => document.getElementById(id);

// The script sends files by themselves, and adds the base and the token when it sends.
const NOT_TEXT = /^(csrfmiddlewaretoken|version|write_id|draft|attachment|cover_file|cover_clear)$/;
const TIME = /^at(_|$)/;

/** Everything that a button sends, the time included. */
export function entries() {
  return Object.fromEntries([...new FormData(form)].filter(([name]) => !NOT_TEXT.test(name)));
}

/** The part of `sent` that is the article's content. */
export function text(sent = entries()) {
  return Object.fromEntries(Object.entries(sent).filter(([name]) => !TIME.test(name)));
}

export function fill(fields) {
  for (const [name, value] of Object.entries(fields)) {
    if (form.elements[name]) form.elements[name].value = value;
  }
  changed();
}

export const changed = () => form.dispatchEvent(new Event("input"));
export const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export function base() {
  const { version, write_id } = form.elements;
  return { ...byId("base").dataset, version: version.value, write_id: write_id.value };
}

export function showCover(url) {
  const picture = byId("cover-picture");
  if (url && picture.getAttribute("src") !== url) picture.src = url;
  picture.hidden = !url;
  if (byId("cover-clear")) byId("cover-clear").hidden = !form.elements.cover.value;
}

export function post(url, fields, signal) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  return fetch(url, { method: "POST", body, signal, headers: { "X-Requested-With": "fetch" } });
}

/** Take from a fresh copy of the page all that the server decides, and nothing that is typed. */
export function adopt(page) {
  const focused = document.activeElement?.id;
  const { at } = form.elements;
  const time = at && at.value !== at.defaultValue ? at.value : "";
  for (const region of page.querySelectorAll("[data-region]")) byId(region.id)?.replaceWith(region);
  if (time && form.elements.at) form.elements.at.value = time;
  if (page.getElementById("more").open) byId("more").open = true;
  if (focused && document.activeElement === document.body) byId(focused)?.focus({ preventScroll: true });
  document.querySelector(".messagelist")?.remove();
  document.title = page.title;
  settleAddress();
}

/** Make a reload open this article, and not post a form again. */
export function settleAddress() {
  form.setAttribute("action", base().url);
  history.replaceState(null, "", base().url + (base().article === "new" ? location.search : ""));
}
