// The links to the page's sections. They scroll without touching the address, which holds the choice.
import { on } from "./dom.js";

function linkTarget(link) {
  if (link.hash === "#setting-timelines") return document.querySelector("#setting figure.timeline");
  const section = document.getElementById(link.hash.slice(1));
  return section?.querySelector("figure, table, pre, .notes") && section;
}

export function setUpContents() {
  on("click", "a[href^='#']", (link, event) => {
    event.preventDefault();
    const top = linkTarget(link).getBoundingClientRect().top - document.getElementById("choosers").offsetHeight;
    window.scrollBy(0, top - 8);
  });
}

export function showContents() {
  for (const link of document.querySelectorAll("nav a.scripted")) link.hidden = !linkTarget(link);
}
