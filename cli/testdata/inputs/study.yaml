format: gcsim-study/1
workloads: [churn.yaml]
collectors: [marksweep, copying, "generational:tenure=2"]
heap: [3x, 5x]
seeds: 2
