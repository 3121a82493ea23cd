// Places a figure's panels at a width. Text keeps its size, so a narrow figure has fewer columns.
import { absenceRow, intervalOnX } from "./layers.js";
import { fitScale } from "./scales.js";
import { shorten, textWidth } from "./svg.js";

const narrowestPanel = 220;
// Heights come in points, for print.
const pixelsPerPoint = 1.5;

// Returns the values that a panel's axes must hold. Intervals count only from half to twice their figure.
function valuesOf(panel) {
  const [xs, ys] = [[], []];
  const reach = (value, [low, high]) => [value, Math.max(low, Math.min(value, value / 2)), Math.min(high, value + Math.abs(value))];
  for (const layer of panel.layers) {
    for (const row of layer.rows ?? []) xs.push(...row.x);
    for (const [i, x] of layer.x.entries()) {
      const y = layer.y[i] ?? null;
      if (layer.dx) xs.push(...reach(x, intervalOnX(layer, i)));
      else xs.push(x);
      if (y !== null && layer.dy) ys.push(...reach(y, [y - layer.dy[i], y + layer.dy[i]]));
      else if (y !== null) ys.push(y);
    }
  }
  return { xs, ys };
}

function roomAbove(panel) {
  const crosses = Math.max(0, ...panel.layers.map(({ rows }) => rows?.length ?? 0));
  return 8 + (panel.title ? 16 : 0) + (panel.layers.some(({ kind }) => kind === "callout") ? 10 : 0) + crosses * absenceRow;
}

// Returns a tile for each panel, from `top` down, and where the last row ends.
export function layOut(figure, width, top) {
  const { panels } = figure;
  const widest = (texts) => Math.min(Math.max(0, ...texts.map((text) => textWidth(text))), 0.4 * width);
  const names = widest(panels.flatMap(({ y }) => y.rows ?? y.ticks?.map(({ Label }) => Label) ?? []));
  const rowed = panels.some(({ y }) => y.rows);
  const fit = Math.floor(rowed ? (width - names) / narrowestPanel : width / (narrowestPanel + names));
  const columns = Math.max(1, Math.min(figure.columns ?? 1, panels.length, fit));
  let height = figure.height * pixelsPerPoint || Math.min(Math.max((0.55 * width) / columns, 170), 260);
  if (panels[0]?.y.rowsOf) height = Math.max(24 * panels[0].y.rows.length, 48);

  const own = panels.map(valuesOf);
  const shared = figure.shared && { xs: own.flatMap(({ xs }) => xs), ys: own.flatMap(({ ys }) => ys) };
  const scalesOf = (panel, { xs, ys }) => ({
    xScale: fitScale(panel.x, xs, (width / columns - (rowed ? names / columns : 50)) / 60),
    yScale: fitScale(panel.y, ys, height / 28),
  });
  const common = shared && panels.length > 0 && scalesOf(panels[0], shared);
  const tiles = panels.map((panel, i) => ({ panel, hasData: own[i].ys.length > 0, ...(common || scalesOf(panel, own[i])) }));

  // Rows' names stand once, before the first column.
  const ticksRoom = widest(tiles.flatMap(({ yScale }) => yScale.ticks.map(({ text }) => text)));
  const before = (column) => (rowed ? (column === 0 ? names + 10 : 4) : ticksRoom + (column === 0 || !figure.shared ? 28 : 10));
  const after = 16;
  const span = (width - Array.from({ length: columns }, (_, column) => before(column) + after).reduce((a, b) => a + b)) / columns;
  let bottom = top;
  for (let first = 0; first < tiles.length; first += columns) {
    const row = tiles.slice(first, first + columns);
    const rowTop = bottom + Math.max(...row.map(({ panel }) => roomAbove(panel)));
    let right = -after;
    for (const [column, tile] of row.entries()) {
      const left = right + after + before(column);
      right = left + span;
      Object.assign(tile, {
        left,
        right,
        top: rowTop,
        bottom: rowTop + height,
        titleY: bottom + 12,
        x: (value) => left + tile.xScale.share(value) * span,
        y: (value) => rowTop + (1 - tile.yScale.share(value)) * height,
        yTicks: rowed && column > 0 ? [] : tile.yScale.ticks.map((tick) => ({ ...tick, text: shorten(tick.text, ticksRoom) })),
        yLabelX: rowed || (figure.shared && column > 0) ? null : left - ticksRoom - 19,
        xLabelled: !figure.shared || columns === 1 || first + column + columns >= tiles.length,
      });
    }
    bottom = rowTop + height + (row.some(({ xLabelled }) => xLabelled) ? 46 : 32);
  }
  return { tiles, bottom };
}
