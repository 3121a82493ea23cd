// The card that tells of one pause, and the ring that marks it in the timelines.
import { catalogue } from "./catalogue.js";
import { inWorkFolder } from "./commands.js";
import { button, element, on } from "./dom.js";
import { drawnFigures } from "./figures.js";
import { shownParts } from "./parts.js";
import { readingsOf } from "./readings.js";
import { choice, choose } from "./state.js";

const pauseCard = document.getElementById("pause");

function pausesOf(collector) {
  return shownParts.get("setting").pauses?.[collector];
}

export function setUpPauses() {
  on("click", "[name=longest]", ({ value }) => choose({ pause: { of: value, place: pausesOf(value).longest } }));
  on("click", "[name=close]", () => choose({ pause: null }));
  on("keydown", "body", (_, { key }) => {
    if (key === "Escape" && choice.pause) choose({ pause: null });
  });
}

export function showPause() {
  for (const row of document.querySelectorAll("[data-name=longest-pauses] tr[data-of]:not(:has(button))")) {
    if (!pausesOf(row.dataset.of)) continue;
    const length = row.cells[1];
    length.replaceChildren(Object.assign(button(length.textContent, "longest", "Show this pause"), { value: row.dataset.of }));
  }
  const { of, place } = choice.pause ?? {};
  const pauses = choice.collectors.has(of) && pausesOf(of);
  pauseCard.hidden = !pauses || place >= pauses.facts[0].length;
  if (pauseCard.hidden) return;
  const facts = Object.fromEntries(catalogue.pauseFacts.map((title, i) => [title, pauses.facts[i][place]]));
  const title = `${place === pauses.longest ? "The longest" : "A"} pause of ${catalogue.collectors[of].name}`;
  pauseCard.replaceChildren(
    element("header", {}, element("strong", {}, title), button("Close", "close")),
    element("dl", {}, ...Object.entries(facts).map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text)))),
    element("p", { className: "faint" }, "To look at the heap just after it:"),
    element("pre", {}, inWorkFolder(`${pauses.inspect} --at ${facts.event}`)),
  );
}

export function markPause() {
  for (const ring of document.querySelectorAll(".ring.chosen")) ring.remove();
  if (pauseCard.hidden) return;
  for (const drawing of document.querySelectorAll(".timeline .drawing")) {
    const { figure } = drawnFigures.get(drawing);
    if (figure.panels[0]?.layers[0]?.kind !== "stems") continue;
    const stems = readingsOf(drawnFigures.get(drawing)).flat();
    const stem = stems.find(({ pause }) => pause?.of === choice.pause.of && pause.place === choice.pause.place);
    if (stem) drawing.append(element("div", { className: "ring chosen", style: `left: ${stem.x}px; top: ${stem.y}px` }));
  }
}
