// Images and files that are pasted, dropped or picked. Each is uploaded at once, by itself.

import { replace } from "./formatting.js";
import { byId, changed, form, post, showCover, words } from "./sheet.js";

const { body, cover, cover_file: coverPicker, cover_clear: coverClear, attachment } = form.elements;
// Saves wait for uploads, so one that hangs must end.
const TIMEOUT = 180_000;
const running = new Set();
let count = 0;

/** Resolves when no upload is under way, so that a save never holds a placeholder. */
export const uploadsDone = () => Promise.all(running);

function track(work) {
  running.add(work);
  work.finally(() => running.delete(work));
}

async function upload(file) {
  const notice = byId("upload-failed");
  let answer = { error: notice.dataset.tooBig };
  if (file.size <= Number(form.dataset.maxBytes)) {
    answer = await post(form.dataset.upload, { file }, AbortSignal.timeout(TIMEOUT))
      .then((response) => response.json())
      .catch(() => ({ error: notice.dataset.failed }));
  }
  if (!answer.error) return answer;
  notice.textContent = `${file.name}: ${answer.error}`;
  notice.hidden = false;
  notice.scrollIntoView({ block: "nearest" });
  return null;
}

async function insert(file) {
  const placeholder = `[${words.uploading} ${++count}]`;
  const gap = /(^|\n)$/.test(body.value.slice(0, body.selectionStart).slice(-1)) ? "" : "\n\n";
  replace(body.selectionStart, body.selectionEnd, `${gap}${placeholder}\n\n`);
  const stored = await upload(file);
  const start = body.value.indexOf(placeholder);
  if (start < 0) return;
  body.setRangeText(stored?.markdown ?? "", start, start + placeholder.length, "preserve");
  changed();
}

function insertAll(files) {
  byId("upload-failed").hidden = true;
  for (const file of files) track(insert(file));
}

async function setCover(file) {
  byId("upload-failed").hidden = true;
  const stored = await upload(file);
  if (!stored) return;
  cover.value = stored.name;
  showCover(stored.url);
  changed();
}

function whenPicked(picker, take) {
  picker.addEventListener("change", () => {
    const files = [...picker.files];
    picker.value = "";
    if (files.length) take(files);
  });
}

export function enableUploads() {
  byId("attach").hidden = true;
  attachment.multiple = true;
  byId("pick-file").addEventListener("click", () => attachment.click());
  whenPicked(attachment, insertAll);
  whenPicked(coverPicker, ([file]) => track(setCover(file)));
  coverClear.addEventListener("change", () => {
    coverClear.checked = false;
    cover.value = "";
    showCover("");
    coverPicker.focus();
    changed();
  });

  body.addEventListener("paste", (event) => {
    const { files, types } = event.clipboardData;
    // A word processor copies a picture of the text along with the text.
    if (!files.length || (types.includes("text/plain") && types.includes("text/html"))) return;
    event.preventDefault();
    insertAll(files);
  });
  body.addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    body.classList.add("dropping");
  });
  body.addEventListener("dragleave", () => body.classList.remove("dropping"));
  body.addEventListener("drop", (event) => {
    body.classList.remove("dropping");
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    insertAll(event.dataTransfer.files);
  });
}
