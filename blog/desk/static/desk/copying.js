// Buttons that copy a field. Browsers give the clipboard to secure pages only.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", () => {
    const field = document.getElementById(button.dataset.copy);
    navigator.clipboard.writeText(field.value).then(
      () => (button.textContent = button.dataset.copied),
      () => field.select(),
    );
  });
}
