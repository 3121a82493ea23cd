// Lists what can be read off a figure: for each series, its points with their pixels and their values in words.
import { catalogue } from "./catalogue.js";
import { absencePixels, boxPixels, intervalOnX, isInside, pixelsOf } from "./layers.js";
import { valueText } from "./units.js";

// Each reading has x and y, `lines` that gives its words, and maybe the `area` that it covers and its `pause`.
export function readingsOf(drawn) {
  drawn.readings ??= drawn.tiles
    .flatMap((tile) => {
      const of = (kinds) => tile.panel.layers.filter(({ kind }) => kinds.includes(kind));
      const boxes = of(["box", "raster"]).filter(({ notes }) => notes[0]);
      return [
        ...of(["line", "dots", "stems", "area"]).map((layer) => pointReadings(layer, tile)),
        boxes.map((layer) => boxReading(layer, tile)),
        ...of(["absences"]).flatMap((layer) => layer.rows.map((_, row) => absenceReadings(layer, row, tile))),
      ];
    })
    .filter((series) => series.length > 0);
  return drawn.readings;
}

function namesAt(layer, { panel }, y) {
  const names = [catalogue.collectors[layer.style.of]?.name, panel.title, panel.y.rows?.[Math.abs(Math.round(y))]];
  return [...new Set(names.filter(Boolean))].join(", ");
}

function valueLine(label, unit, value, [low, high]) {
  const interval = high > value ? ` (${valueText(unit, Math.max(low, 0))} to ${valueText(unit, high)})` : "";
  return `${label}: ${valueText(unit, value)}${interval}`;
}

function pointReadings(layer, tile) {
  const { x: across, y: up } = tile.panel;
  if (layer.style.of === "*") return [];
  return pixelsOf(layer, tile).flatMap((point, i) => {
    // A point above the axis is read at its arrowhead.
    if (!point || !isInside(tile, [point[0], Math.max(point[1], tile.top)])) return [];
    const [y, margin] = [layer.y[i], layer.dy?.[i] ?? 0];
    const lines = () => [
      namesAt(layer, tile, y),
      !up.rows && valueLine(layer.label ?? up.label, up.unit, y, [y - margin, y + margin]),
      layer.notes?.[i] || valueLine(across.label, across.unit, layer.x[i], intervalOnX(layer, i)),
    ];
    const reading = { x: point[0], y: Math.max(point[1], tile.top), lines };
    if (layer.kind === "stems") {
      Object.assign(reading, { pause: { of: tile.panel.of, place: i }, area: [reading.x, reading.y, 0, tile.bottom - reading.y] });
    } else if (tile.panel.y.rowsOf) {
      reading.area = [tile.left, reading.y - 6, reading.x - tile.left, 12];
    }
    return [reading];
  });
}

function boxReading(layer, tile) {
  const [left, top, width, height] = boxPixels(layer, tile);
  const [from, to] = [Math.max(left, tile.left), Math.min(left + width, tile.right)];
  const size = layer.kind === "box" ? `: ${valueText(tile.panel.x.unit, layer.x[1] - layer.x[0])}` : "";
  const lines = () => [namesAt(layer, tile, layer.y[0]), layer.notes[0] + size];
  return { x: (from + to) / 2, y: top + height / 2, area: [from, top, to - from, height], lines };
}

function absenceReadings(layer, row, tile) {
  const series = layer.rows[row];
  return absencePixels(layer, row, tile).map(([x, y], i) => {
    const place = valueLine(tile.panel.x.label, tile.panel.x.unit, series.x[i], []);
    return { x, y, lines: () => [namesAt(series, tile, 0), series.notes[i], place] };
  });
}
