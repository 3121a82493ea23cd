format: gcsim-calibration/1
source: a made-up log
pauses: log.csv
duration: pause_ms
kind: type
skip: {type: note}
final: {type: exit}
join: {type: [attempt]}
overhead: {full: 10us}
keep: [marked_objects]
collector: copying
heap: 3x
runs:
  - {workload: bintrees, name: small, set: {depth: 6}, seed: 7, where: {run: 1}}
  - {workload: queue, collector: generational, heap: 8MiB, where: {run: 2}}
