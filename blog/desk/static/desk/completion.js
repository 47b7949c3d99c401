// Fills an input's list of suggestions, which the browser itself then offers.

import { form } from "./sheet.js";

const PAUSE = 150;

/** `finished` matches the entries before the one that is being typed, where there are several. */
export function complete(input, finished = /^/) {
  let timer;
  async function suggest() {
    const typed = input.value;
    const before = typed.match(finished)?.[0] ?? "";
    const query = new URLSearchParams({ field: input.name, q: typed.slice(before.length) });
    const found = await fetch(`${form.dataset.complete}?${query}`)
      .then((response) => response.json())
      .catch(() => null);
    if (!found || input.value !== typed) return;
    const taken = before.split(/\s*[,，、]\s*/);
    const names = found.names.filter((name) => !taken.includes(name));
    input.list.replaceChildren(...names.map((name) => new Option("", before + name)));
  }
  input.addEventListener("focus", suggest);
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(suggest, PAUSE);
  });
}
