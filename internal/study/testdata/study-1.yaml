format: gcsim-study/1
about: Every key of version 1.
workloads: [cycles, gcbench]
collectors: [copying, "generational:tenure=1|4"]
heap: [2x..8x/3, 64MB]
set: {rounds: [10, 20], gcbench.depth: 6}
seed: 7
seeds: 2
hints: hints.yaml
flip-hints: [0, 5%]
ignore-hints: [none, tardy]
costs: default
thrashing: 80
verify: true
jobs: 3
memory: 1GiB
print: csv
out: results
no-report: true
plot-format: [pdf]
plot-width: 8.5cm
export: [latex]
budgets:
  pause_max_ns: {max: 5ms, collector: copying}
