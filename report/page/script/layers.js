// Draws each kind of layer in a tile, whose x and y take values to the figure's pixels.
import { colorOf, px, shorten, svgBox, svgMarkers, svgStroke, svgText, textWidth } from "./svg.js";

// The most points of a line that all get a marker.
const fewPoints = 16;
export const absenceRow = 8;

export function isInside(tile, [x, y]) {
  return x >= tile.left - 0.5 && x <= tile.right + 0.5 && y >= tile.top - 0.5 && y <= tile.bottom + 0.5;
}

// Gives null for a gap, and for what a logarithmic axis cannot show.
export function pixelsOf(layer, tile) {
  return layer.x.map((x, i) => {
    const point = [tile.x(x), tile.y(layer.y[i])];
    return layer.y[i] !== null && Number.isFinite(point[0] + point[1]) ? point : null;
  });
}

export function intervalOnX(layer, i) {
  const [x, margin] = [layer.x[i], layer.dx?.[i] ?? 0];
  return [layer.ratios ? (x * x) / (x + margin) : x - margin, x + margin];
}

export function absencePixels(layer, row, tile) {
  return layer.rows[row].x.map((x) => [tile.x(x), tile.top - absenceRow * (layer.rows.length - row) + 1]);
}

function pathThrough(points) {
  return points.map((point, i) => (point ? `${points[i - 1] ? "L" : "M"}${px(point[0])} ${px(point[1])}` : "")).join("");
}

function intervals(layer, tile, theme) {
  const within = (value, { low, high }) => Math.min(Math.max(value, low), high);
  const bars = pixelsOf(layer, tile).map((point, i) => {
    if (!point || !isInside(tile, point)) return "";
    const [x0, x1] = intervalOnX(layer, i).map((x) => px(tile.x(within(x, tile.xScale))));
    const [y0, y1] = [-1, 1].map((sign) => px(tile.y(within(layer.y[i] + sign * (layer.dy?.[i] ?? 0), tile.yScale))));
    const across = x1 - x0 > 7 ? `M${x0} ${px(point[1])}m0-2v4m0-2H${x1}m0-2v4` : "";
    return across + (y0 - y1 > 7 ? `M${px(point[0])} ${y0}m-2 0h4m-2 0V${y1}m-2 0h4` : "");
  });
  return svgStroke(bars.join(""), colorOf(layer.style, theme), 1);
}

function marks(layer, tile, theme, points) {
  const above = points.filter(([x, y]) => y < tile.top - 0.5 && isInside(tile, [x, tile.top])).map(([x]) => [x, tile.top]);
  return (
    (layer.dx || layer.dy ? intervals(layer, tile, theme) : "") +
    svgMarkers(
      layer.style,
      points.filter((point) => isInside(tile, point)),
      theme,
    ) +
    svgMarkers({ ...layer.style, marker: "arrowhead" }, above, theme)
  );
}

// Each shape starts elsewhere, so that lines that coincide still show their markers.
function spacedOut(points, style) {
  let left = 13 * (1 + (Number(style.of) % 6) || 1);
  return points.filter(([x, y], i) => {
    left -= i > 0 ? Math.hypot(x - points[i - 1][0], y - points[i - 1][1]) : 0;
    if (left > 0) return false;
    left = 90;
    return true;
  });
}

export function boxPixels(layer, tile) {
  const [left, right] = layer.x.map(tile.x);
  const [bottom, top] = layer.y.map(tile.y);
  return [left, top, right - left, bottom - top];
}

// Each returns what must be clipped to the tile, and what may stand out of it.
export const layerPainters = {
  line(layer, tile, theme) {
    const points = pixelsOf(layer, tile);
    const marked = points.length > fewPoints ? spacedOut(points.filter(Boolean), layer.style) : points.filter(Boolean);
    const line = svgStroke(pathThrough(points), colorOf(layer.style, theme), 1.6, layer.style.dashes);
    return [line, layer.style.marker ? marks(layer, tile, theme, marked) : ""];
  },
  dots(layer, tile, theme) {
    return ["", marks(layer, tile, theme, pixelsOf(layer, tile).filter(Boolean))];
  },
  stems(layer, tile, theme) {
    const tips = pixelsOf(layer, tile).filter((tip) => tip && isInside(tile, [tip[0], tile.top]));
    const stems = svgStroke(tips.map(([x, y]) => `M${px(x)} ${px(tile.bottom)}V${px(y)}`).join(""), colorOf(layer.style, theme), 1);
    return [stems, tips.length < (tile.right - tile.left) / 6 ? marks(layer, tile, theme, tips) : ""];
  },
  area(layer, tile, theme) {
    const top = pixelsOf(layer, tile).filter(Boolean);
    if (top.length < 2) return [];
    return [`<path d="${pathThrough(top)}V${px(tile.bottom)}H${px(top[0][0])}z" fill="${colorOf(layer.style, theme)}"/>`];
  },
  box(layer, tile, theme) {
    return [svgBox(...boxPixels(layer, tile), colorOf(layer.style, theme))];
  },
  raster(layer, tile, theme) {
    const [x, y, width, height] = boxPixels(layer, tile).map(px);
    // Its colours are part of the picture, so it keeps them on a dark page.
    const image = `<image x="${x}" y="${y}" width="${width}" height="${height}" preserveAspectRatio="none" style="image-rendering:pixelated" href="data:image/png;base64,${layer.png}"/>`;
    return [image + svgStroke(`M${x} ${y}h${width}v${height}h${-width}z`, theme.faint, 0.6)];
  },
  rule(layer, tile, theme) {
    return [svgStroke(`M${px(tile.x(layer.x[0]))} ${px(tile.top)}V${px(tile.bottom)}`, theme.faint, 1)];
  },
  callout(layer, tile, theme) {
    const [point] = pixelsOf(layer, tile);
    if (!point || !isInside(tile, point)) return [];
    const [x, y] = point;
    const note = shorten(layer.notes[0], Math.max(x - tile.left, tile.right - x) - 7, 11);
    const start = x > (tile.left + tile.right) / 2 ? x - 7 - textWidth(note, 11) : x + 7;
    const ring = `<circle cx="${px(x)}" cy="${px(y)}" r="5.5" fill="none" stroke="${theme.ink}"/>`;
    return ["", ring + svgText(note, start, y - 10, 'font-size="11"')];
  },
  absences(layer, tile, theme) {
    const crosses = layer.rows.map(({ style }, row) => {
      const points = absencePixels(layer, row, tile).filter(([x]) => isInside(tile, [x, tile.top]));
      return svgMarkers({ ...style, marker: "cross" }, points, theme);
    });
    return ["", crosses.join("")];
  },
};
