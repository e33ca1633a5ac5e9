// Interpreted and optimized functions, built-ins, regular expressions and the collector.
function descend(depth) {
  return depth < 2 ? depth : descend(depth - 1) + descend(depth - 2);
}

function sort(seed) {
  const values = Array.from({ length: 5000 }, (_, i) => (i * seed) % 1009);
  return values.sort((a, b) => a - b)[0];
}

function parse(seed) {
  const text = JSON.stringify(Array.from({ length: 1000 }, (_, i) => ({ key: `k${i + seed}` })));
  return JSON.parse(text).filter((item) => /k\d*7$/.test(item.key)).length;
}

for (let seed = 1; process.cpuUsage().user < 1e6; seed++) {
  globalThis.sink = descend(22) + sort(seed) + parse(seed);
}
