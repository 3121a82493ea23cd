// The reader's choice. It lives in the page's address, so that a link, a reload and Back all keep it.
import { catalogue } from "./catalogue.js";

// collectors holds ids; zoom is [from, to] in ns; pause is a collector's id and a place among its pauses.
export const choice = { workload: null, heap: null, collectors: new Set(), zoom: null, pause: null };

let choiceChanged = () => {};

export function watchChoice(listener) {
  choiceChanged = listener;
  window.addEventListener("popstate", readAddress);
  readAddress();
}

export function everyCollector() {
  return new Set(catalogue.collectors.map((collector) => collector.style.of));
}

export function allChosen() {
  return choice.collectors.size === catalogue.collectors.length;
}

export function chosenSpecs() {
  return catalogue.collectors.filter(({ style }) => choice.collectors.has(style.of)).map(({ spec }) => spec);
}

// Returns the workload's heap of this name, or else its typical one.
export function heapOf(workload, name) {
  return workload.heaps.find((heap) => heap.name === name) ?? workload.heaps.find((heap) => heap.typical);
}

export function choose(changes) {
  Object.assign(choice, changes);
  const address = new URLSearchParams({ workload: choice.workload.name, heap: choice.heap.name });
  if (!allChosen()) address.set("collectors", chosenSpecs().join(","));
  if (choice.zoom) address.set("zoom", choice.zoom.join("-"));
  if (choice.pause) address.set("pause", `${choice.pause.place}@${catalogue.collectors[choice.pause.of].spec}`);
  choiceChanged();
  history.pushState(null, "", `#${address}`);
}

// What the address lacks, or names wrongly, gets its default.
function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  const idOf = (spec) => catalogue.collectors.find((collector) => collector.spec === spec)?.style.of;
  choice.workload = catalogue.workloads.find(({ name }) => name === address.get("workload")) ?? catalogue.workloads[0];
  choice.heap = heapOf(choice.workload, address.get("heap"));
  const named = (address.get("collectors") ?? "").split(",").map(idOf).filter(Boolean);
  choice.collectors = named.length > 0 || address.get("collectors") === "" ? new Set(named) : everyCollector();
  const [, from, to] = /^(\d{1,19})-(\d{1,19})$/.exec(address.get("zoom")) ?? [];
  choice.zoom = Number(from) < Number(to) ? [Number(from), Number(to)] : null;
  const [, place, spec] = /^(\d+)@(.*)$/s.exec(address.get("pause")) ?? [];
  choice.pause = idOf(spec) ? { of: idOf(spec), place: Number(place) } : null;
  choiceChanged();
}
