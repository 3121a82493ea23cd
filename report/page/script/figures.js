// Keeps the figures on the page in step with the choice, the width and the colour scheme.
import { narrowed } from "./narrow.js";
import { paint } from "./paint.js";
import { shownParts } from "./parts.js";
import { markPause } from "./pause.js";
import { hideTip } from "./probe.js";
import { choice } from "./state.js";
import { addZoomButtons } from "./zoom.js";

// For each drawing's element: the figure as it is shown, its tiles, and what it was drawn for.
export const drawnFigures = new WeakMap();

// It stops early once `outdated` says that another choice waits.
export async function showFigures(outdated) {
  const dark = matchMedia("(prefers-color-scheme: dark)").matches;
  const all = [...shownParts.values()].flatMap(({ figures }) => figures);
  // All are measured before any is drawn, as measuring after a change lays out the page again.
  const due = all.flatMap(({ figure, drawing }) => {
    const { top, bottom, width } = drawing.getBoundingClientRect();
    const state = JSON.stringify([Math.floor(width), dark, [...choice.collectors], figure.timeline && choice.zoom]);
    const distance = Math.max(top - window.innerHeight, -bottom, 0);
    return drawnFigures.get(drawing)?.state === state ? [] : [{ figure, drawing, state, distance, width: Math.floor(width) }];
  });
  // Those in sight are shown first, and the others one at a time. The benchmark listens for "shown".
  for (const item of due.filter(({ distance }) => distance === 0)) drawInto(item, dark);
  markPause();
  window.dispatchEvent(new Event("shown"));
  await new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, 200); // a tab in the background gets no frames
  });
  for (const item of due.filter(({ distance }) => distance > 0).sort((a, b) => a.distance - b.distance)) {
    await new Promise((resolve) => setTimeout(resolve));
    if (outdated()) return;
    drawInto(item, dark);
  }
  markPause();
}

function drawInto({ figure: whole, drawing, state, width }, dark) {
  const figure = narrowed(whole);
  const { svg, height, tiles } = paint(figure, Math.max(width, 240), dark);
  drawing.innerHTML = svg;
  hideTip();
  drawing.style.height = `${height}px`;
  Object.assign(drawing, { tabIndex: 0, role: "application", ariaRoleDescription: "figure; the arrow keys read its values" });
  drawnFigures.set(drawing, { figure, tiles, state });
  if (figure.timeline) addZoomButtons(drawing.parentNode);
}
