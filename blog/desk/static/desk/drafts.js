// Device drafts: unsaved text, and any unconfirmed request, in this browser's storage.
// Each open page has a record of its own, so two tabs never write over one another.

import { base, byId, form } from "./sheet.js";

const PREFIX = `presstime:draft:v1:${form.dataset.device}:`;
const LAST_PAGE = "presstime:last-page";

export const pageId = `${Date.now().toString(36)}${Math.random().toString(36).slice(2, 10)}`;

function attempt(step) {
  try {
    return step();
  } catch {
    byId("no-storage").hidden = false;
  }
}

export const keep = (draft) =>
  attempt(() => {
    const record = { ...draft, id: pageId, article: base().article, at: Date.now() };
    localStorage.setItem(PREFIX + pageId, JSON.stringify(record));
    sessionStorage.setItem(LAST_PAGE, pageId);
    return true;
  });

export const forget = (id = pageId) => attempt(() => localStorage.removeItem(PREFIX + id));

/** This account's drafts of this article, the latest first. */
export function found() {
  const keys = attempt(() => Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) ?? [];
  return keys
    .map((key) => attempt(() => JSON.parse(localStorage.getItem(key))))
    .filter((draft) => draft?.article === base().article && draft.id !== pageId)
    .sort((a, b) => b.at - a.at);
}

/** Whether the draft is of the page that this tab showed before it was reloaded. */
export const isThisTabs = (draft) => attempt(() => sessionStorage.getItem(LAST_PAGE)) === draft.id;

export function offer(draft, restore) {
  const notice = byId("draft-offer").content.firstElementChild.cloneNode(true);
  const part = (selector) => notice.querySelector(selector);
  const style = { dateStyle: "medium", timeStyle: "long" };
  part("[data-title]").textContent = draft.text.title;
  part("time").textContent = new Date(draft.at).toLocaleString(document.documentElement.lang, style);
  part("[data-pending]").hidden = !draft.pending;
  part("[data-pending] strong").textContent = draft.pending?.label;
  part("[data-restore]").addEventListener("click", () => restore(draft) && notice.remove());
  part("[data-discard]").addEventListener("click", () => {
    forget(draft.id);
    notice.remove();
  });
  byId("notices").append(notice);
}

/** Leave this page's text behind as a draft of its own, and return it. */
export function setAside() {
  return attempt(() => {
    const draft = JSON.parse(localStorage.getItem(PREFIX + pageId));
    if (!draft) return null;
    draft.id = `${pageId}-${Date.now().toString(36)}`;
    localStorage.setItem(PREFIX + draft.id, JSON.stringify(draft));
    return draft;
  });
}
