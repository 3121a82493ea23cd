// The buttons that save a figure or a table.
import { button, element, on } from "./dom.js";
import { tableAsCSV, tableAsLaTeX } from "./export.js";
import { drawnFigures } from "./figures.js";
import { paint } from "./paint.js";
import { allChosen, choice } from "./state.js";

export function setUpSaving() {
  const printout = document.getElementById("printout");
  printout.remove();
  on("click", "[name=svg]", (pressed) => {
    const holder = pressed.closest("figure");
    const { figure } = drawnFigures.get(holder.querySelector(".drawing"));
    // The plain page has gonum/plot's drawing, as plots/ does. No file has what the reader has narrowed down.
    const filed = [...printout.querySelectorAll("figure")].find(({ dataset }) => dataset.name === holder.dataset.name);
    const whole = filed && allChosen() && !(figure.timeline && choice.zoom);
    const svg = whole
      ? new XMLSerializer().serializeToString(filed.querySelector("svg"))
      : paint(figure, holder.classList.contains("wide") ? 960 : 480, false).svg;
    download(`${holder.dataset.name}.svg`, "image/svg+xml", svg);
  });
  on("click", "[name=csv], [name=latex]", (pressed) => {
    const holder = pressed.closest("details");
    const table = holder.querySelector("table");
    const caption = [...holder.querySelectorAll("summary > :first-child, .flip-note:not([hidden])")];
    if (pressed.name === "csv") download(`${holder.dataset.name}.csv`, "text/csv", `\ufeff${tableAsCSV(table)}`);
    else download(`${holder.dataset.name}.tex`, "text/x-tex", tableAsLaTeX(table, caption.map((part) => part.textContent).join(". ")));
  });
}

export function addSaveButtons() {
  const tools = (...buttons) => element("div", { className: "tools" }, ...buttons);
  for (const figure of document.querySelectorAll("figure:not(:has(.tools))")) {
    figure.append(tools(button("Save SVG", "svg")));
  }
  for (const table of document.querySelectorAll(".table:not(:has(.tools)) table")) {
    table.parentNode.after(tools(button("Save CSV", "csv"), button("Save LaTeX", "latex")));
  }
}

function download(name, type, text) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
