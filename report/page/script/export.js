// Writes a table as it is shown, in the reader's order and without what is hidden.
import { catalogue } from "./catalogue.js";

function shownRows(table) {
  return [...table.rows].filter((row) => !row.hidden).map((row) => [...row.cells].filter((cell) => !cell.hidden));
}

// A text that a spreadsheet would run as a formula gets a leading apostrophe.
function csvField(text) {
  const formula = /^[\s\p{C}]*[=+\-@＝＋－＠]/u.test(text) && !Number.isFinite(Number(text));
  const safe = formula ? `'${text}` : text;
  return /[",\r\n]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

// Figures are unrounded, with the unit in the title. Intervals get a column of their own.
export function tableAsCSV(table) {
  const [titles, ...rows] = shownRows(table);
  const columns = titles.flatMap((title, i) => {
    const name = title.dataset.unit ? `${title.textContent} (${title.dataset.unit})` : title.textContent;
    const cells = rows.map((row) => row[i]);
    const number = (text) => (text === undefined ? "" : String(Number(text)));
    if (title.classList.contains("text")) return [[name, ...cells.map((cell) => cell.textContent)]];
    if (title.textContent === "heap") return [[name, ...cells.map((cell) => cell.textContent)]];
    const figures = [name, ...cells.map((cell) => number(cell.dataset.v))];
    if (!cells.some((cell) => cell.dataset.m)) return [figures];
    return [figures, [`${name} ±`, ...cells.map((cell) => number(cell.dataset.m))]];
  });
  return columns[0].map((_, row) => `${columns.map((column) => csvField(column[row])).join(",")}\n`).join("");
}

function latexText(text) {
  const escaped = (letter) => {
    const place = catalogue.latex.indexOf(letter);
    return place % 2 === 0 ? catalogue.latex[place + 1] : letter;
  };
  return [...text].map(escaped).join("");
}

function latexCell(cell) {
  const spread = cell.querySelector("i")?.textContent ?? "";
  let text = latexText(cell.textContent.slice(0, cell.textContent.length - spread.length).trim());
  if (cell.classList.contains("best")) text = `\\textbf{${text}}`;
  if (cell.classList.contains("flips")) text += latexText("†");
  return spread ? `${text}\\,{\\tiny ${latexText(spread)}}` : text;
}

export function tableAsLaTeX(table, caption) {
  const [titles, ...rows] = shownRows(table);
  const line = (cells) => `${cells.map(latexCell).join(" & ")} \\\\`;
  return [
    "% A table from gcsim. It needs \\usepackage{booktabs}.",
    "\\begin{table*}",
    "\\centering\\footnotesize\\setlength{\\tabcolsep}{3pt}",
    `\\caption{${latexText(caption)}}`,
    `\\begin{tabular}{${titles.map((title) => (title.classList.contains("text") ? "l" : "r")).join("")}}`,
    "\\toprule",
    line(titles),
    "\\midrule",
    ...rows.map(line),
    "\\bottomrule",
    "\\end{tabular}",
    "\\end{table*}\n",
  ].join("\n");
}
