format: gcsim-study/1
about: >-
  How far deferred counting and LXR close the gap between immediate counting and tracing, on the
  twins, scaled down. Both kinds of refcount share marksweep's free lists, and lxr shares immix's lines.
workloads: [twins/trees, twins/requests, twins/lists, twins/table, twins/queue, twins/rewire, twins/buffers]
collectors: [refcount, "refcount:counting=deferred", marksweep, lxr, immix]
heap: 3x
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
