// Writes the pieces of an SVG as text, which the browser reads far faster than it builds elements one by one.

export const fontFamily = "Liberation Sans, Arial, Helvetica, sans-serif";
export const textSize = 12;

export const themes = {
  light: { paper: "#fff", ink: "#1a1a1a", faint: "#666", grid: "#e2e2e2", stripe: "#f4f4f4" },
  dark: { paper: "#16181c", ink: "#e6e6e6", faint: "#a3a7ad", grid: "#33373e", stripe: "#1e2126", dark: true },
};

const ruler = document.createElement("canvas").getContext("2d");
const textWidths = new Map();

export function textWidth(text, size = textSize) {
  if (!textWidths.has(text)) {
    ruler.font = `100px ${fontFamily}`;
    textWidths.set(text, ruler.measureText(text).width / 100);
  }
  return textWidths.get(text) * size;
}

// Cuts out the middle of a text that has no room: names that differ mostly do so at an end.
export function shorten(text, room, size = textSize) {
  const width = textWidth(text, size);
  if (width <= room) return text;
  const letters = [...text];
  const half = Math.max(Math.floor((letters.length * room) / width / 2 - 1), 1);
  return `${letters.slice(0, half).join("")}…${letters.slice(-half).join("")}`;
}

export function px(length) {
  return Math.round(length * 10) / 10;
}

export function svgText(text, x, y, attributes = "") {
  const escaped = text.replace(/[\p{Cc}\ufffe\uffff]/gu, "\ufffd").replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);
  return `<text x="${px(x)}" y="${px(y)}" dy=".35em" ${attributes}>${escaped}</text>`;
}

export function svgStroke(path, color, width, dashes) {
  const dashed = dashes ? ` stroke-dasharray="${dashes.map((dash) => 1.5 * dash)}"` : "";
  return path ? `<path d="${path}" fill="none" stroke="${color}" stroke-width="${width}"${dashed}/>` : "";
}

export function svgBox(x, y, width, height, fill) {
  return `<rect x="${px(x)}" y="${px(y)}" width="${px(width)}" height="${px(height)}" fill="${fill}"/>`;
}

// On a dark page, dark colours are lifted. Greys are turned over, as they are meant to be faint or strong.
export function colorOf({ color }, theme) {
  if (!theme.dark) return color;
  const parts = [1, 3, 5].map((i) => Number.parseInt(color.slice(i, i + 2), 16));
  if (parts.every((part) => part === parts[0])) return `rgb(${parts.map((part) => 255 - 0.85 * part)})`;
  const lightness = (0.3 * parts[0] + 0.59 * parts[1] + 0.11 * parts[2]) / 255;
  const lift = Math.max(0.48 - lightness, 0) / (1 - lightness);
  return `rgb(${parts.map((part) => Math.round(part + (255 - part) * lift))})`;
}

const markerPaths = {
  circle: "m-3.4 0a3.4 3.4 0 1 0 6.8 0a3.4 3.4 0 1 0-6.8 0",
  square: "m-3-3h6v6h-6z",
  triangle: "m-3.9 2.7h7.8l-3.9-6.8z",
  diamond: "m0-4.2l3.7 4.2l-3.7 4.2l-3.7-4.2z",
  wedge: "m-3.9-2.7h7.8l-3.9 6.8z",
  cross: "m-3-3l6 6m0-6l-6 6",
  arrowhead: "m-3.5 5l3.5-5l3.5 5",
};

export function svgMarkers(style, points, theme) {
  if (!style.marker || points.length === 0) return "";
  const path = points.map(([x, y]) => `M${px(x)} ${px(y)}${markerPaths[style.marker]}`).join("");
  const color = colorOf(style, theme);
  if (["cross", "arrowhead"].includes(style.marker)) return svgStroke(path, color, 1.6);
  return `<path d="${path}" fill="${style.hollow ? theme.paper : color}" stroke="${style.hollow ? color : "none"}" stroke-width="1.2"/>`;
}
