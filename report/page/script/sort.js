// A click on a column's title sorts by it, and another reverses the order. Cells without a figure stay last.
import { on } from "./dom.js";

export function setUpSorting() {
  const words = new Intl.Collator("en", { numeric: true });
  on("click", "th:has(button)", (title) => {
    const sign = title.ariaSort === "ascending" ? -1 : 1;
    for (const other of title.parentNode.cells) other.removeAttribute("aria-sort");
    title.ariaSort = sign > 0 ? "ascending" : "descending";

    const byText = (a, b) => sign * words.compare(a.textContent, b.textContent);
    const byFigure = (a, b) => ("v" in b.dataset) - ("v" in a.dataset) || sign * (a.dataset.v - b.dataset.v) || 0;
    const compare = title.classList.contains("text") ? byText : byFigure;
    const body = title.closest("table").tBodies[0];
    for (const row of [...body.rows].sort((a, b) => compare(a.cells[title.cellIndex], b.cells[title.cellIndex]))) {
      body.append(row);
    }
  });
}
