// Dragging an entry sends the same request as its arrow buttons do.
const form = document.getElementById("order");
let dragged = null;

function place(event) {
  const row = event.target.closest?.("ol.queue > li");
  if (!dragged || !row || row === dragged) return null;
  const box = row.getBoundingClientRect();
  return { row, after: event.clientY > box.top + box.height / 2 };
}

function unmark() {
  for (const row of form.querySelectorAll("li")) row.classList.remove("drop-before", "drop-after");
}

form?.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.("li[draggable]");
});

form?.addEventListener("dragend", () => {
  dragged = null;
  unmark();
});

form?.addEventListener("dragover", (event) => {
  const target = place(event);
  unmark();
  if (!target) return;
  event.preventDefault();
  target.row.classList.add(target.after ? "drop-after" : "drop-before");
});

form?.addEventListener("drop", (event) => {
  const target = place(event);
  if (!target) return;
  event.preventDefault();
  const before = target.after ? target.row.dataset.next : target.row.dataset.id;
  const value = `${dragged.dataset.id}:${before}`;
  form.append(Object.assign(document.createElement("input"), { type: "hidden", name: "move", value }));
  form.submit();
});
