format: gcsim-study/1
about: What each of the four adjectives gains or costs, under each classic collector.
workloads: [timely, tardy, immortal, keystone]
heap: 3x
ignore-hints: [none, all]
