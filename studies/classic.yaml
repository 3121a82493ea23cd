format: gcsim-study/1
about: >-
  The four classic collectors on the seven twins, scaled down, from tight heaps to roomy ones, over
  three seeds. The programs read what they build, so a collector's layout counts as well as its own time.
workloads: [twins/trees, twins/requests, twins/lists, twins/table, twins/queue, twins/rewire, twins/buffers]
collectors: [marksweep, copying, generational, refcount]
heap: [1.5x, 2.5x, 4x, 6x]
seeds: 3
set:
  twins/trees.depth: 15
  twins/requests.depth: 16
  twins/requests.requests: 15_000
  twins/lists.cells: 100_000
  twins/lists.walks: 8
  twins/table.slots: 25_000
  twins/table.updates: 200_000
  twins/queue.items: 400_000
  twins/queue.length: 20_000
  twins/rewire.slots: 15_000
  twins/rewire.rounds: 160_000
  twins/buffers.slots: 500
  twins/buffers.buffers: 10_000
