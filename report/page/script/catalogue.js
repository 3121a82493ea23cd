// What there is to choose from, as report/parts.go wrote it.
export const catalogue = JSON.parse(document.getElementById("catalogue").textContent);
