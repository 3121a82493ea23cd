// For Rhino: indexes made-up documents, and keeps the last 1500.
var seed = 1, kept = [], total = 0;
function random(n) { seed = seed * 16807 % 2147483647; return seed % n; }
for (var d = 0; d < 4000; d++) {
  var words = [], counts = {};
  for (var i = 0; i < 40; i++) words.push("w" + random(300).toString(36));
  words.join(" ").split(" ").forEach(function (w) { counts[w] = (counts[w] || 0) + 1; });
  kept[d % 1500] = {id: d, counts: counts, first: Object.keys(counts).sort().slice(0, 5)};
  total += JSON.stringify(kept[random(Math.min(d + 1, 1500))].first).length;
}
print(total);
