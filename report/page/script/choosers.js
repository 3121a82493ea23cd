// The bar that chooses a workload, a heap and collectors.
import { catalogue } from "./catalogue.js";
import { element } from "./dom.js";
import { choice, choose, everyCollector, heapOf } from "./state.js";

const choosers = document.getElementById("choosers");

export function setUpChoosers() {
  const { workload, heap, all, none } = choosers.elements;
  const list = document.getElementById("collectors");
  workload.append(...catalogue.workloads.map(({ name }) => new Option(name)));
  for (const { name, style } of catalogue.collectors) {
    const box = element("input", { type: "checkbox", name: "collector", value: style.of });
    list.lastElementChild.append(element("label", { className: `c${style.of}` }, box, name));
  }
  list.open = matchMedia("(min-width: 900px)").matches && catalogue.collectors.length <= 24;

  // A zoom and a pause belong to the runs that they were chosen in.
  const moveTo = (to, heapName) => choose({ workload: to, heap: heapOf(to, heapName), zoom: null, pause: null });
  workload.addEventListener("change", () => moveTo(catalogue.workloads[workload.selectedIndex], choice.heap.name));
  heap.addEventListener("change", () => moveTo(choice.workload, heap.value));
  list.addEventListener("change", () => choose({ collectors: new Set(new FormData(choosers).getAll("collector")) }));
  all.addEventListener("click", () => choose({ collectors: everyCollector() }));
  none.addEventListener("click", () => choose({ collectors: new Set() }));
}

export function showChoice() {
  const { workload, heap } = choosers.elements;
  workload.selectedIndex = catalogue.workloads.indexOf(choice.workload);
  if (heap.dataset.workload !== choice.workload.name) {
    heap.dataset.workload = choice.workload.name;
    heap.replaceChildren(...choice.workload.heaps.map(({ name, label }) => new Option(label, name)));
  }
  heap.value = choice.heap.name;
  for (const box of choosers.querySelectorAll("[name=collector]")) box.checked = choice.collectors.has(box.value);
  choosers.querySelector("summary span").textContent = `${choice.collectors.size} of ${catalogue.collectors.length}`;
}
