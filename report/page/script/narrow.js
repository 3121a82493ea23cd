// Cuts a figure down to the chosen collectors and stretch of time.
import { allChosen, choice } from "./state.js";

// "*" is chart.All: what holds only while every collector shows.
function isShown(of) {
  return of === undefined || (of === "*" ? allChosen() : choice.collectors.has(of));
}

export function narrowed(figure) {
  const zoom = figure.timeline && choice.zoom;
  const panels = figure.panels
    .filter(({ of }) => isShown(of))
    .map((panel) => {
      const layers = panel.layers
        .filter(({ style }) => isShown(style.of))
        .map((layer) => (layer.rows ? { ...layer, rows: layer.rows.filter(({ style }) => isShown(style.of)) } : layer));
      // Limits were set for all the collectors; fewer are fitted again.
      const refit = (axis) => (allChosen() ? axis : { ...axis, low: undefined, high: undefined });
      const x = zoom ? { ...panel.x, low: zoom[0], high: zoom[1] } : refit(panel.x);
      const empty = allChosen() ? panel.empty : "nothing of the chosen collectors";
      return withChosenRows({ ...panel, layers, x, y: refit(panel.y), empty: panel.of ? panel.empty : empty });
    });
  const legend = (figure.legend ?? []).filter(({ style }) => isShown(style.of));
  return { ...figure, panels, legend, cut: allChosen() && !zoom ? figure.cut : undefined };
}

// Where each row is a collector's, the rows that are left close up.
function withChosenRows(panel) {
  if (!panel.y.rowsOf) return panel;
  const kept = [...panel.y.rowsOf.keys()].filter((row) => isShown(panel.y.rowsOf[row]));
  const layers = panel.layers.flatMap((layer) => {
    const row = Math.abs(Math.round(layer.y[0]));
    return kept.includes(row) ? [{ ...layer, y: layer.y.map((y) => y + row - kept.indexOf(row)) }] : [];
  });
  return { ...panel, layers, y: { ...panel.y, rows: kept.map((row) => panel.y.rows[row]) } };
}
