// Shows a figure's values under the pointer, and as the arrow keys step through them.
import { element, on } from "./dom.js";
import { drawnFigures } from "./figures.js";
import { readingsOf } from "./readings.js";
import { choose } from "./state.js";

const tip = document.getElementById("tip");
const probeRing = element("div", { className: "ring" });
// How far, in pixels, the pointer may be from what it reads.
const probeReach = 30;

// The figure that is being read, and the series and point within it.
let probed = null;

export function setUpProbe() {
  on("pointermove", ".drawing", (drawing, event) => probe(drawing, nearest(drawing, event)));
  on("pointerout", ".drawing", (drawing, event) => {
    if (event.pointerType === "mouse" && !drawing.contains(event.relatedTarget)) probe(drawing, null);
  });
  on("focusout", ".drawing", (drawing) => probe(drawing, null));
  on("keydown", ".drawing", (drawing, event) => {
    const drawn = drawnFigures.get(drawing);
    const from = probed?.drawn === drawn ? probed : null;
    const to = stepped(readingsOf(drawn), from, event.key);
    if (to || event.key === "Escape") probe(drawing, to);
    if (event.key === "Enter" && from) choosePauseAt(drawing, from);
    if (to) {
      event.preventDefault();
      probeRing.scrollIntoView({ block: "nearest" });
    }
  });
}

// A click or a tap reads a value too, and chooses the pause that it is on.
export function probeClick(drawing, event) {
  const place = nearest(drawing, event);
  probe(drawing, place);
  if (place) choosePauseAt(drawing, place);
}

function choosePauseAt(drawing, { series, point }) {
  const { pause } = readingsOf(drawnFigures.get(drawing))[series][point];
  if (pause) choose({ pause });
}

function nearest(drawing, event) {
  if (!drawnFigures.has(drawing)) return null;
  const corner = drawing.getBoundingClientRect();
  const [x, y] = [event.clientX - corner.left, event.clientY - corner.top];
  let [best, least] = [null, probeReach];
  for (const [series, readings] of readingsOf(drawnFigures.get(drawing)).entries()) {
    for (const [point, reading] of readings.entries()) {
      const [left, top, width, height] = reading.area ?? [reading.x, reading.y, 0, 0];
      const toArea = Math.hypot(Math.max(left - x, x - left - width, 0), Math.max(top - y, y - top - height, 0));
      // Of stems that stand together, the one whose tip is nearest wins.
      const distance = toArea + Math.hypot(reading.x - x, reading.y - y) / 50;
      if (distance < least) [best, least] = [{ series, point }, distance];
    }
  }
  return best;
}

// Left and right go along a series, and up and down to the like point of another. Other keys give null.
function stepped(all, from, key) {
  if (all.length === 0 || !/^(Arrow.*|Home|End)$/.test(key)) return null;
  const series = from ? (from.series + ({ ArrowDown: 1, ArrowUp: -1 }[key] ?? 0) + all.length) % all.length : 0;
  const step = { ArrowRight: 1, ArrowLeft: -1, Home: -Infinity, End: Infinity }[key] ?? 0;
  const point = from || key === "End" ? (from?.point ?? 0) + step : 0;
  return { series, point: Math.min(Math.max(point, 0), all[series].length - 1) };
}

function probe(drawing, place) {
  const drawn = drawnFigures.get(drawing);
  probed = place && { ...place, drawn };
  tip.hidden = !place;
  if (!place) return probeRing.remove();
  const { x, y, lines } = readingsOf(drawn)[place.series][place.point];
  const [name, ...values] = lines().filter(Boolean);
  tip.replaceChildren(element("strong", {}, name), ...values.map((line) => element("div", {}, line)));
  Object.assign(probeRing.style, { left: `${x}px`, top: `${y}px` });
  if (probeRing.parentNode !== drawing) drawing.append(probeRing);
  const corner = drawing.getBoundingClientRect();
  const left = Math.min(corner.left + x + 12, document.documentElement.clientWidth - tip.offsetWidth - 4);
  Object.assign(tip.style, { left: `${window.scrollX + Math.max(left, 4)}px`, top: `${window.scrollY + corner.top + y + 14}px` });
}

export function hideTip() {
  tip.hidden = true;
}
