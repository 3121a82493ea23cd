runs:
  - {workload: trace.txt, collector: copying, heap: 1MiB, pauses: pauses.csv}
