// Zooms all timelines together: by dragging across one, with its buttons, or with +, - and 0.
import { button, element, on } from "./dom.js";
import { drawnFigures } from "./figures.js";
import { probeClick } from "./probe.js";
import { choice, choose } from "./state.js";

// The shortest stretch, in ns.
const closestZoom = 100;
// A drag of fewer pixels is a click.
const shortestDrag = 6;

// Each gives the next stretch from the present one, or null for all of the run.
const zoomMoves = {
  "+": ["Zoom in", (from, span) => [from + span / 4, from + (3 * span) / 4]],
  "-": ["Zoom out", (from, span) => [from - span / 2, from + (3 * span) / 2]],
  "<": ["Earlier", (from, span) => [from - span / 2, from + span / 2]],
  ">": ["Later", (from, span) => [from + span / 2, from + (3 * span) / 2]],
  0: ["Whole run", () => null],
};

export function addZoomButtons(figure) {
  if (!figure.classList.contains("timeline")) {
    figure.classList.add("timeline");
    const buttons = [..."+-<>0"].map((key) => Object.assign(button(zoomMoves[key][0], "zoom", `or press ${key}`), { value: key }));
    figure.querySelector(".tools").prepend(...buttons);
  }
  for (const move of figure.querySelectorAll("[name=zoom]:not([value='+'])")) move.disabled = !choice.zoom;
}

export function setUpZoom() {
  on("click", "[name=zoom]", (pressed) => moveZoom(pressed.closest("figure").querySelector(".drawing"), pressed.value));
  on("keydown", ".timeline .drawing", (drawing, { key, ctrlKey, metaKey }) => {
    if (key in zoomMoves && !ctrlKey && !metaKey) moveZoom(drawing, key);
  });
  on("pointerdown", ".drawing", (drawing, event) => {
    if (event.button === 0 && drawnFigures.has(drawing)) followDrag(drawing, event);
  });
}

function moveZoom(drawing, key) {
  const [tile] = drawnFigures.get(drawing).tiles;
  if (!tile) return;
  const { low, high } = tile.xScale;
  zoomTo(tile, zoomMoves[key][1](low, high - low));
}

// Slides the stretch to lie within the run.
function zoomTo({ panel }, stretch) {
  const end = panel.x.include?.at(-1) ?? 0;
  const span = stretch ? Math.max(stretch[1] - stretch[0], closestZoom) : end;
  const from = Math.min(Math.max(stretch?.[0] ?? 0, 0), end - span);
  choose({ zoom: span < end ? [Math.floor(from), Math.ceil(from + span)] : null });
}

function followDrag(drawing, down) {
  const { figure, tiles } = drawnFigures.get(drawing);
  const corner = drawing.getBoundingClientRect();
  const [x, y] = [down.clientX - corner.left, down.clientY - corner.top];
  const tile =
    figure.timeline && tiles.find(({ left, right, top, bottom }) => x >= left - 8 && x <= right + 8 && y >= top - 8 && y <= bottom + 8);
  const ends = (event) =>
    [x, event.clientX - corner.left].map((end) => Math.min(Math.max(end, tile.left), tile.right)).sort((a, b) => a - b);
  const dragged = (event) => tile && Math.abs(event.clientX - down.clientX) >= shortestDrag;
  const band = element("div", { className: "band" });
  const listening = new AbortController();
  const listen = (type, handle) => window.addEventListener(type, handle, { signal: listening.signal });
  const finish = () => {
    listening.abort();
    band.remove();
  };
  listen("pointermove", (event) => {
    if (!dragged(event)) return;
    const [left, right] = ends(event);
    band.style.cssText = `left: ${left}px; width: ${right - left}px; top: ${tile.top}px; height: ${tile.bottom - tile.top}px`;
    drawing.append(band);
  });
  listen("pointercancel", finish);
  listen("pointerup", (event) => {
    finish();
    if (!dragged(event)) return probeClick(drawing, event);
    const { low, high } = tile.xScale;
    zoomTo(
      tile,
      ends(event).map((end) => low + ((high - low) * (end - tile.left)) / (tile.right - tile.left)),
    );
  });
}
