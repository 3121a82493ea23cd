// Shows the parts that the reader has chosen, and shows them again when the choice changes.
import { catalogue } from "./script/catalogue.js";
import { setUpChoosers, showChoice } from "./script/choosers.js";
import { showCommands } from "./script/commands.js";
import { setUpContents, showContents } from "./script/contents.js";
import { showFigures } from "./script/figures.js";
import { showPart } from "./script/parts.js";
import { setUpPauses, showPause } from "./script/pause.js";
import { setUpProbe } from "./script/probe.js";
import { addSaveButtons, setUpSaving } from "./script/save.js";
import { setUpSorting } from "./script/sort.js";
import { choice, watchChoice } from "./script/state.js";
import { filterTables } from "./script/tables.js";
import { setUpZoom } from "./script/zoom.js";

let showing = Promise.resolve();

async function show(outdated) {
  const { workload, heap } = choice;
  showChoice();
  await Promise.all([
    showPart("study", catalogue.overall),
    showPart("across", catalogue.heaps.find((size) => size.name === heap.name)?.part),
    showPart("workload", workload.part),
    showPart("setting", heap.part),
  ]);
  addSaveButtons();
  filterTables();
  showPause();
  showCommands();
  await showFigures(outdated);
  showContents();
}

// One showing follows another, as each unpacks and draws in several steps.
function refresh() {
  document.body.ariaBusy = "true";
  const outdated = () => showing !== mine;
  const mine = showing.then(() => outdated() || show(outdated)).catch(reportError);
  showing = mine;
  mine.then(() => {
    if (!outdated()) document.body.ariaBusy = "false";
  });
}

if (document.documentElement.classList.contains("live") && catalogue.workloads.length > 0) {
  for (const setUp of [setUpSaving, setUpChoosers, setUpContents, setUpSorting, setUpProbe, setUpZoom, setUpPauses]) setUp();
  watchChoice(refresh);
  window.addEventListener("resize", refresh);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", refresh);
} else {
  document.documentElement.classList.remove("live");
}
