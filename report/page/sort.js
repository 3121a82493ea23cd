// A click on a column's title sorts by it, and another reverses the order. Cells without a figure stay last.
document.addEventListener("click", (event) => {
  const title = event.target.closest("th");
  if (!title) return;
  const sign = title.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of title.parentNode.cells) other.removeAttribute("aria-sort");
  title.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");

  const words = new Intl.Collator("en", { numeric: true });
  const byText = (a, b) => sign * words.compare(a.textContent, b.textContent);
  const byFigure = (a, b) => ("v" in b.dataset) - ("v" in a.dataset) || sign * (a.dataset.v - b.dataset.v) || 0;
  const compare = title.classList.contains("number") ? byFigure : byText;
  const body = title.closest("table").tBodies[0];
  const rows = [...body.rows].sort((a, b) => compare(a.cells[title.cellIndex], b.cells[title.cellIndex]));
  for (const row of rows) body.append(row);
});
