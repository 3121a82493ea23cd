format: gcsim-study/1
about: >-
  The four classic collectors on five kinds of program, from tight heaps to roomy
  ones, over three seeds.
workloads: [gcbench, table, server, cycles, decay]
collectors: [marksweep, copying, generational, refcount]
heap: [1.5x, 2x, 2.5x, 3x, 4x, 6x]
seeds: 3
set:
  gcbench.depth: 14
  table.slots: 16_384
  table.updates: 250_000
  server.requests: 5000
