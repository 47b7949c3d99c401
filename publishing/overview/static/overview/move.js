// Dropping a slot on a day opens its Move form, with that day and the slot's time filled in.
// The form carries the version that this page showed, and says what will happen.
const month = document.querySelector(".month");
let dragged = null;

function dayUnder(event) {
  const day = event.target.closest?.(".day");
  return dragged && day && !day.contains(dragged) ? day : null;
}

function mark(day) {
  month.querySelector(".target")?.classList.remove("target");
  day?.classList.add("target");
}

month.addEventListener("dragstart", (event) => {
  dragged = event.target.closest?.(".slot[draggable]");
});

month.addEventListener("dragend", () => {
  dragged = null;
  mark(null);
});

month.addEventListener("dragover", (event) => {
  const day = dayUnder(event);
  mark(day);
  if (day) event.preventDefault();
});

month.addEventListener("drop", (event) => {
  const day = dayUnder(event);
  if (!day) return;
  event.preventDefault();
  const form = new URL(dragged.querySelector(".move").href);
  form.searchParams.set("at", `${day.dataset.date}T${dragged.dataset.time}`);
  location.assign(form);
});
