// Draws a whole figure: its title, legend, axes and layers.
import { layerPainters } from "./layers.js";
import { layOut } from "./layout.js";
import { colorOf, fontFamily, px, shorten, svgBox, svgMarkers, svgStroke, svgText, textSize, textWidth, themes } from "./svg.js";

// Returns the SVG, its height and its tiles.
export function paint(figure, width, dark) {
  const theme = dark ? themes.dark : themes.light;
  const header = paintHeader(figure, width, theme);
  const { tiles, bottom } = layOut(figure, width, header.height);
  const height = Math.ceil(bottom);
  const svg =
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" ` +
    `font-family="${fontFamily}" font-size="${textSize}" fill="${theme.ink}" stroke-linejoin="round">` +
    `${svgBox(0, 0, width, height, theme.paper)}${header.svg}${tiles.map((tile) => paintTile(tile, theme)).join("")}</svg>`;
  return { svg, height, tiles };
}

function wrapped(text, room, size) {
  const lines = [];
  for (const word of text.split(" ").filter(Boolean)) {
    if (lines.length > 0 && textWidth(`${lines.at(-1)} ${word}`, size) <= room) lines.push(`${lines.pop()} ${word}`);
    else lines.push(shorten(word, room, size));
  }
  return lines;
}

function paintHeader(figure, width, theme) {
  let [svg, y] = ["", 2];
  const paragraph = (text, size, attributes) => {
    for (const line of wrapped(text, 0.94 * width, size)) {
      svg += svgText(line, 1, y + 0.7 * size, `font-size="${size}" ${attributes}`);
      y += 1.4 * size;
    }
  };
  paragraph(figure.title, 14, 'font-weight="bold"');
  paragraph([figure.subtitle, figure.cut].filter(Boolean).join("; "), textSize, `fill="${theme.faint}"`);
  // A raster keeps its colours on a dark page, so its legend does too.
  const keys = figure.panels.some(({ layers }) => layers[0]?.kind === "raster") ? themes.light : theme;
  let x = width;
  for (const { label, style, line } of figure.legend) {
    const swatch = line ? 26 : 14;
    const text = shorten(label, width - swatch - 2);
    if (x + swatch + textWidth(text) > width) [x, y] = [1, y + 18];
    if (line) svg += svgStroke(`M${px(x)} ${px(y - 7)}h22`, colorOf(style, theme), 1.6, style.dashes);
    if (keys !== theme) svg += svgBox(x, y - 12, 10, 10, keys.paper);
    svg += svgMarkers(style, [[x + swatch / 2 - 2, y - 7]], keys) + svgText(text, x + swatch, y - 7);
    x += swatch + textWidth(text) + 12;
  }
  return { svg, height: y + 4 };
}

function paintTile(tile, theme) {
  const { panel, left, right, top, bottom } = tile;
  const painted = panel.layers.map((layer) => layerPainters[layer.kind](layer, tile, theme));
  const [x, y, width, height] = [left, top - 1, right - left, bottom - top + 2].map(px);
  // An inner svg clips, and needs no id as a clipPath would.
  const clipped = `<svg x="${x}" y="${y}" width="${width}" height="${height}" viewBox="${x} ${y} ${width} ${height}">`;
  const remark = tile.hasData
    ? ""
    : svgText(panel.empty, (left + right) / 2, (top + bottom) / 2, `text-anchor="middle" fill="${theme.faint}"`);
  const layers = (which) => painted.map((parts) => parts[which] ?? "").join("");
  return `${paintGrid(tile, theme)}${paintLabels(tile)}${clipped}${layers(0)}</svg>${layers(1)}${remark}`;
}

function paintGrid(tile, theme) {
  const { panel, left, right, top, bottom } = tile;
  const rows = panel.y.rows ?? [];
  const stripes = rows.map((_, i) =>
    i % 2 ? svgBox(left, tile.y(0.5 - i), right - left, (bottom - top) / rows.length, theme.stripe) : "",
  );
  const upright = tile.xScale.ticks.map(({ value }) => `M${px(tile.x(value))} ${px(top)}V${px(bottom)}`);
  const level = panel.y.rows || panel.y.ticks ? [] : tile.yScale.ticks.map(({ value }) => `M${px(left)} ${px(tile.y(value))}H${px(right)}`);
  const grid = tile.hasData ? svgStroke([...upright, ...level].join(""), theme.grid, 1) : "";
  return stripes.join("") + grid + svgStroke(`M${px(left)} ${px(top)}V${px(bottom)}H${px(right)}`, theme.faint, 1);
}

function paintLabels(tile) {
  const { panel, left, right, top, bottom } = tile;
  const centred = (text, y) => (text ? svgText(shorten(text, right - left + 28), (left + right) / 2, y) : "");
  const upright = shorten(tile.yScale.label, bottom - top + 50);
  return (
    `<g text-anchor="middle">${centred(panel.title, tile.titleY)}${centred(tile.xLabelled && tile.xScale.label, bottom + 28)}` +
    (tile.yLabelX === null ? "" : svgText(upright, -(top + bottom) / 2, tile.yLabelX, 'transform="rotate(-90)"')) +
    tile.xScale.ticks.map(({ value, text }) => svgText(text, tile.x(value), bottom + 12)).join("") +
    `</g><g text-anchor="end">${tile.yTicks.map(({ value, text }) => svgText(text, left - 6, tile.y(value))).join("")}</g>`
  );
}
