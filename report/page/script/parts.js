// Unpacks a part of the report into its section of the page.

// For each section's id: what it was unpacked from, its figures and its pauses.
export const shownParts = new Map();

async function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).json();
}

export async function showPart(id, packed) {
  if (shownParts.has(id) && shownParts.get(id).packed === packed) return;
  const { html, figures: some, columns, pauses } = packed ? await unpack(packed) : { html: "" };
  const figures = some ?? [];
  const layers = figures.flatMap(({ panels }) => panels).flatMap((panel) => panel.layers);
  for (const layer of [...layers, ...layers.flatMap(({ rows }) => rows ?? [])]) [layer.x, layer.y] = layer.places.map((i) => columns[i]);
  const section = document.getElementById(id);
  const open = new Map([...section.querySelectorAll("details")].map((table) => [table.dataset.name, table.open]));
  const heights = [...section.querySelectorAll(".drawing")].map((drawing) => drawing.style.height);
  section.innerHTML = html;
  // The reader's place stays, as like tables stay open and figures hold their room until they are drawn.
  for (const table of section.querySelectorAll("details")) table.open = open.get(table.dataset.name) ?? table.open;
  const drawings = [...section.querySelectorAll(".drawing")];
  for (const [i, drawing] of drawings.entries()) drawing.style.height = heights[i] ?? "";
  shownParts.set(id, { packed, pauses, figures: figures.map((figure, i) => ({ figure, drawing: drawings[i] })) });
}
