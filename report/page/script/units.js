// Writes numbers in their units, as the tables do.

const unitSteps = {
  nanos: [1000, ["ns", "µs", "ms", "s"]],
  bytes: [1024, ["B", "KiB", "MiB", "GiB", "TiB", "PiB"]],
};

// Returns the size and name of the unit in which a value is best written.
export function unitFor(unit, value) {
  if (unit === "share") return [0.01, "%"];
  const [step, names] = unitSteps[unit] ?? [1, [""]];
  let power = 0;
  while (value >= step ** power * (step - 0.5) && power < names.length - 1) power++;
  return [step ** power, names[power]];
}

// Rounds a tie to the even digit, as Go does.
function fixed(number, decimals) {
  const tie = /\.\d*?50*$/.exec(number.toFixed(30))?.[0].replace(/0+$/, "").length === decimals + 2;
  const down = Math.floor(number * 10 ** decimals);
  return (tie && down % 2 === 0 ? down / 10 ** decimals : number).toFixed(decimals);
}

export function valueText(unit, value) {
  const [size, name] = unitFor(unit, value);
  const number = value / size;
  const decimals = number >= 99.95 ? 0 : number >= 9.995 ? 1 : 2;
  if (unit in unitSteps) return `${fixed(size === 1 ? Math.round(number) : number, size === 1 ? 0 : decimals)} ${name}`;
  if (unit === "plain") return Number.isInteger(number) ? String(number) : fixed(number, number < 10 ? 3 : decimals);
  return fixed(number, decimals) + (name || "×");
}

export function tickText(unit, number) {
  return `${Number(number.toPrecision(12))}${unit === "factor" ? "×" : ""}`;
}
