// Sends saves one at a time. A request is frozen when it is first sent, and goes again unchanged
// until the server answers, so its write id makes it count once.

import { base, post } from "./sheet.js";

const TIMEOUT = 20_000;
const LONGEST_PAUSE = 30_000;

export class Saves {
  /** The request that is not confirmed yet. */
  pending = null;
  #waiting = [];
  #interrupt = null;

  /** `on` has: change(), saved(page, request), refused(page), conflict(), trouble(kind). */
  constructor(on) {
    this.on = on;
  }

  /** Queue a press of a button. Pressing it again with nothing new only hurries the retry. */
  press(button, fields) {
    const last = this.#waiting.at(-1) ?? this.pending;
    const request = { do: button.value, label: button.textContent, fields };
    if (last?.do !== request.do || JSON.stringify(last.fields) !== JSON.stringify(fields)) {
      this.#waiting.push(request);
    }
    if (this.pending) this.#interrupt?.();
    else this.#next();
  }

  /** Give the waiting requests a value that the server chose, where they have none. */
  fillIn(name, value) {
    for (const { fields } of this.#waiting) fields[name] ||= value;
  }

  resume(request) {
    this.#run(request);
  }

  /** The page keeps its write id: if the request did arrive, the next save finds that out. */
  giveUp() {
    this.pending = null;
    this.#waiting = [];
    this.#interrupt?.();
    this.on.trouble(null);
    this.on.change();
  }

  #next() {
    const request = this.#waiting.shift();
    const { url, version, write_id } = base();
    if (request) this.#run({ ...request, url, version, write_id });
  }

  async #run(request) {
    this.pending = request;
    this.on.change();
    for (let pause = 1000; this.pending === request; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
      const answer = await send(request);
      if (this.pending !== request) return;
      if (answer.kind !== "silent" && answer.kind !== "signed-out") return this.#settle(answer);
      this.on.trouble(answer.kind);
      await new Promise((resolve) => {
        this.#interrupt = resolve;
        setTimeout(resolve, pause);
      });
    }
  }

  #settle({ kind, page }) {
    const request = this.pending;
    this.pending = null;
    if (kind !== "saved") this.#waiting = [];
    this.on.trouble(kind === "rejected" ? kind : null);
    this.on[kind]?.(page, request);
    this.on.change();
    this.#next();
  }
}

async function send({ url, fields, do: button, version, write_id }) {
  try {
    const sent = { ...fields, do: button, version, write_id };
    const response = await post(url, sent, AbortSignal.timeout(TIMEOUT));
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const { status } = response;
    if (page.getElementById("editor")) return { kind: response.ok ? "saved" : "refused", page };
    if (status === 409) return { kind: "conflict" };
    if (response.redirected || status === 403) return { kind: "signed-out" };
    // Any other answer may be a proxy's, which knows nothing of what the site did.
    return { kind: [400, 404, 413].includes(status) ? "rejected" : "silent" };
  } catch {
    return { kind: "silent" };
  }
}
