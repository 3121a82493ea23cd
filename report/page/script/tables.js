// Hides the collectors that are not chosen, and finds the winners among those that are.
import { catalogue } from "./catalogue.js";
import { element } from "./dom.js";
import { choice } from "./state.js";

export function filterTables() {
  for (const table of document.querySelectorAll("main table")) {
    for (const row of table.querySelectorAll("tr[data-of]")) row.hidden = !choice.collectors.has(row.dataset.of);
    for (const title of table.querySelectorAll("th[data-of]")) {
      for (const row of table.rows) row.cells[title.cellIndex].hidden = !choice.collectors.has(title.dataset.of);
    }
    for (const title of table.querySelectorAll("th[data-duels]")) markWinner(table, title);
    for (const cell of table.querySelectorAll("td[data-duels]")) nameWinner(cell);
    table.closest("details").querySelector(".flip-note").hidden = !table.querySelector("tr:not([hidden]) .flips");
  }
}

// Reads the outcome from what report/winners.go decided for each pair.
function outcome(holder) {
  const { order, leads } = JSON.parse(holder.dataset.duels);
  const [best, ...behind] = [...order.keys()].filter((place) => choice.collectors.has(order[place]));
  if (behind.length === 0) return { leaders: [] };
  const leadOver = (place) => leads[best][place - best - 1];
  const leaders = [best, ...behind.filter((place) => !leadOver(place))].map((place) => order[place]);
  const winner = leaders.length === 1 ? leaders[0] : undefined;
  const flips = winner !== undefined && behind.some((place) => leadOver(place).startsWith("†"));
  return { leaders, winner, flips, lead: leadOver(behind[0]).replace("†", "") };
}

function markWinner(table, title) {
  const { winner, flips } = outcome(title);
  for (const row of table.tBodies[0].rows) {
    const { classList } = row.cells[title.cellIndex];
    classList.toggle("flips", classList.toggle("best", row.dataset.of === winner) && flips);
  }
}

function nameWinner(cell) {
  const { leaders, winner, flips, lead } = outcome(cell);
  const names = leaders.map((id) => catalogue.collectors[id].name);
  cell.className = winner ? `prose key c${winner}${flips ? " flips" : ""}` : "prose";
  if (winner) cell.replaceChildren(`${names[0]} `, element("i", {}, lead));
  else cell.textContent = names.length > 0 ? `tie: ${names.join(", ")}` : "no contest";
}
