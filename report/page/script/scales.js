// Fits an axis to its data, by the rules of report/internal/chart/axis.go.
import { tickText, unitFor } from "./units.js";

// The ratio of largest to smallest beyond which a linear axis flattens the smallest.
const wideRange = 10;

// Returns the axis's label, its ticks, and `share`, which takes a value to 0 at one end and 1 at the other.
export function fitScale(axis, values, count) {
  const linear = (low, high, ticks, label = axis.label) => ({ low, high, ticks, label, share: (v) => (v - low) / (high - low) });
  if (axis.rows)
    return linear(
      0.5 - Math.max(axis.rows.length, 1),
      0.5,
      axis.rows.map((text, i) => ({ value: -i, text })),
    );
  const all = [...values, ...(axis.include ?? [])];
  let low = axis.low ?? all.reduce((a, b) => Math.min(a, b), Infinity);
  let high = axis.high ?? all.reduce((a, b) => Math.max(a, b), -Infinity);
  if (axis.ticks)
    return linear(
      low,
      high,
      axis.ticks.map(({ Value, Label }) => ({ value: Value, text: Label })),
    );
  if (values.length === 0 && axis.high === undefined) return linear(0, 1, []);
  if (!(low <= high)) [low, high] = axis.low === undefined ? [high / 2, high] : [low, 2 * low || 1];

  const ticks = Math.min(Math.max(Math.floor(count), 3), 8);
  const least = axis.low ?? all.reduce((a, b) => (b > 0 ? Math.min(a, b) : a), high);
  if (least > 0 && (axis.scale === "log" || (axis.scale === "auto" && high > wideRange * least))) {
    const pad = high < 1.001 * least ? 2 : Math.max((high / least) ** 0.06, 1.02);
    [low, high] = [axis.low ?? least / pad, axis.high ?? high * pad];
    const share = (v) => Math.log(v / low) / Math.log(high / low);
    return { low, high, share, label: axis.label, ticks: logTicks(axis.unit, low, high, ticks) };
  }
  [low, high] = paddedRange(axis, low, high);
  const [size, name] = unitFor(axis.unit, high);
  return linear(low, high, linearTicks(axis.unit, low, high, size, ticks), name ? `${axis.label} (${name})` : axis.label);
}

function paddedRange(axis, least, most) {
  const limit = axis.most ?? Infinity;
  const low = axis.scale === "linear" ? least : Math.min(least, 0);
  const high = Math.min(most, limit);
  const pad = (high - low > 1e-6 * high ? 0.04 * (high - low) : 0.1 * high) || 1;
  const from = axis.low ?? Math.max(low - pad, Math.min(low, 0));
  const to = axis.high ?? Math.min(high + pad, limit);
  return [from, to > from ? to : 2 * from];
}

// Steps by 1, 2 or 5 times a power of ten, in units of size.
function linearTicks(unit, low, high, size, count) {
  const least = (high - low) / size / count;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((times) => times * power >= 0.99 * least) ?? 10);
  const first = Math.ceil(low / size / step - 1e-9);
  const length = Math.min(Math.floor(high / size / step + 1e-9) - first + 1, 2 * count) || 0;
  if (length === 1) return linearTicks(unit, low, high, size, count + 1);
  return Array.from({ length }, (_, i) => ({ value: (first + i) * step * size, text: tickText(unit, (first + i) * step) }));
}

// Takes the finest series of round numbers that has room. Each has its own unit.
function logTicks(unit, low, high, count) {
  const base = unit === "bytes" ? 2 : 10;
  const series = (steps, stride) => {
    const values = [];
    for (let power = Math.floor(Math.log(low) / Math.log(base)); base ** power <= high; power++) {
      if (power % stride === 0) values.push(...steps.map((times) => times * base ** power));
    }
    return values.filter((value) => value >= low && value <= high);
  };
  let values = series(base === 2 ? [1] : [1, 2, 5], 1);
  for (let stride = 1; values.length > count + 1; stride++) values = series([1], stride);
  if (values.length < 2 || (values.length === 2 && high < 7 * low)) {
    values = linearTicks(unit, low, high, unitFor(unit, low)[0], count).map(({ value }) => value);
  }
  return values.map((value) => {
    const [size, name] = unitFor(unit, value);
    return { value, text: tickText(unit, value / size) + (name && name !== "%" ? ` ${name}` : name) };
  });
}
