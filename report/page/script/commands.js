// Makes the page's commands work from any folder. Only the browser knows where the page is.
import { catalogue } from "./catalogue.js";
import { allChosen, choice, chosenSpecs } from "./state.js";

function shellWord(text) {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;
}

// Returns a folder that is given as seen from the page. One on a web server has no path that a shell could use.
function localPath(folder) {
  if (location.protocol !== "file:") return folder;
  const { pathname } = new URL(`${folder.split("/").map(encodeURIComponent).join("/")}/`, location.href);
  return decodeURIComponent(pathname).replace(/^\/(?=[A-Za-z]:)|(?<=.)\/$/g, "");
}

export function inWorkFolder(command) {
  return catalogue.folder ? `cd ${shellWord(localPath(catalogue.folder))} && ${command}` : command;
}

export function showCommands() {
  if (catalogue.folder && location.protocol === "file:") {
    document.getElementById("cd").textContent = inWorkFolder("");
    document.getElementById("from").hidden = true;
  }
  const words = ["gcsim", "report", localPath("."), "-o", "paper", "--plot-format", "pdf", "--export", "csv,latex"];
  if (!allChosen() && choice.collectors.size > 0) words.push("-c", chosenSpecs().join(","));
  if (choice.zoom) words.push(...["pause-timeline", "heap-use"].flatMap((name) => ["--x-range", `${name}=${choice.zoom.join("ns..")}ns`]));
  document.getElementById("redraw").textContent = words.map(shellWord).join(" ");
}
