format: gcsim-costs/1
pause_threshold: 10us
caches: {l1: 48KiB, l2: 1MiB, l3: 16MiB}
costs:
  # events, which cost the program this much under any collector
  event: {time: 0.098ns, basis: assumed, source: "scaled with the fitted costs, from: mostly a move between registers"}
  # loads from objects and stores into them, on top of that
  access: {time: 0.295ns, basis: assumed, source: "scaled with the fitted costs, from: an address, and a load or a store"}
  # dependent loads served by the second-level cache
  l2_hits: {time: 3.2ns, basis: measured, source: "a chain of random loads in 512 KiB, less one in 32 KiB"}
  # dependent loads served by the third-level cache
  l3_hits: {time: 12.3ns, basis: measured, source: "the same in 4 MiB"}
  # dependent loads that waited for main memory
  cache_misses: {time: 157ns, basis: measured, source: "the same in 64 MiB"}
  # independent loads that went to main memory
  overlapped_misses: {time: 81.8ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # stores and updates that went to main memory
  store_misses: {time: 8.4ns, basis: measured, source: "random accesses in 64 MiB that nothing waits for"}
  # lines of main memory that were fetched ahead, as a neighbour had just been used
  prefetched_lines: {time: 2.81ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # lines of main memory that were cleared, copied or swept in order
  streamed_lines: {time: 1ns, basis: measured, source: "clearing 256 MiB, less clearing 32 KiB, for each 64 bytes"}
  # stores and independent loads served by the third-level cache
  overlapped_hits: {time: 0.776ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # pages that a collector copied into before anything else had touched them, in a process that has just started
  fresh_pages: {time: 2us, basis: assumed, source: "a fault, and clearing the page, in a virtual machine"}
  # times that the program was stopped only to change a concurrent cycle's phase, with no roots or tables to prepare
  brief_pauses: {time: 4330ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # further threads of the program that a pause stopped, and whose stacks and allocation buffers it took in
  stopped_threads: {time: 2000ns, basis: assumed, source: "scaled with the fitted costs, from: wait for a thread's poll, and retire its buffer"}
  # allocation buffers that one of several threads took from the shared heap
  buffer_refills: {time: 49.9ns, basis: assumed, source: "scaled with the fitted costs, from: a locked instruction on a line that threads share"}
  # objects placed by moving a pointer
  bump_allocations: {time: 1.39ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects placed from a free list
  list_allocations: {time: 6.6ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects placed from a free list by a call that also records their layout, and accounts for assists and profiling
  typed_allocations: {time: 21.4ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # times that an allocation asked to wait for a concurrent collector; the wait is lost time but no pause
  allocation_stalls: {time: 19.7ns, basis: assumed, source: "scaled with the fitted costs, from: take a lock, and queue a request"}
  # bytes cleared for new objects
  zeroed_bytes: {time: 0.009ns, basis: measured, source: "clearing 32 KiB"}
  # stores that a barrier tested
  barriers: {time: 0.295ns, basis: assumed, source: "scaled with the fitted costs, from: a compare and a branch"}
  # stores that a barrier recorded
  remembered_stores: {time: 1.97ns, basis: assumed, source: "scaled with the fitted costs, from: mark a card, or append to a buffer"}
  # pointers that a barrier buffered, and then looked up to find their object and test its mark
  resolved_pointers: {time: 2.95ns, basis: assumed, source: "scaled with the fitted costs, from: find the span, and divide by its cell size"}
  # stores tested for being null, within one region, or into a young object
  region_barriers: {time: 0.59ns, basis: assumed, source: "scaled with the fitted costs, from: three compares and branches"}
  # stores that passed those tests, and so waited at a memory fence before reading their card
  fences: {time: 8.27ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # clean cards that were dirtied and queued for refinement
  dirtied_cards: {time: 4.92ns, basis: assumed, source: "scaled with the fitted costs, from: a store, and a push on a queue"}
  # queued cards that were cleaned and read while the program ran
  refined_cards: {time: 295ns, basis: assumed, source: "scaled with the fitted costs, from: a fence, and a walk to the card's first object"}
  # cards entered in a region's remembered set
  remembered_cards: {time: 29.5ns, basis: assumed, source: "scaled with the fitted costs, from: an insertion in a hash table"}
  # loads that a barrier tested
  load_barriers: {time: 0.295ns, basis: assumed, source: "scaled with the fitted costs, from: a test and a branch"}
  # loads that failed that test, and called the barrier's slow path
  slow_loads: {time: 4.92ns, basis: assumed, source: "scaled with the fitted costs, from: a call into the runtime"}
  # roots scanned
  scanned_roots: {time: 0.983ns, basis: assumed, source: "scaled with the fitted costs, from: a load, through a frame's map"}
  # slots scanned on dirty cards or from remembered sets
  remembered_slots: {time: 2.95ns, basis: assumed, source: "scaled with the fitted costs, from: find the slot's object, test it, and remember it again"}
  # queued or remembered cards that a pause merged and read
  scanned_cards: {time: 59ns, basis: assumed, source: "scaled with the fitted costs, from: a walk to the card's first object"}
  # slots whose target's region was looked up, to scan or refine a card or to rebuild remembered sets
  card_slots: {time: 2.95ns, basis: assumed, source: "scaled with the fitted costs, from: look up a region's attributes"}
  # objects that a trace reached, whether it then copied them or not
  marked_objects: {time: 1.08ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # of those, the ones that passed through a mark stack, which Cheney's scan does without
  stacked_objects: {time: 6.15ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects marked or claimed beside another thread, which takes an atomic instruction
  atomic_marks: {time: 4.49ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects that one of several threads evacuated through a work-stealing queue
  shared_objects: {time: 12.5ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # slots read in reached objects
  scanned_slots: {time: 0.393ns, basis: assumed, source: "scaled with the fitted costs, from: a load and a test for null"}
  # references tested for having been reached before
  visited_tests: {time: 0.59ns, basis: assumed, source: "scaled with the fitted costs, from: test a bit in cache"}
  # objects of the runtime's own, which no trace shows, that a concurrent phase or a full collection visited
  runtime_objects: {time: 85.6ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects evacuated to another space
  copied_objects: {time: 1.47ns, basis: assumed, source: "scaled with the fitted costs, from: allocate, and leave a forwarding address"}
  # of those, the ones that a young collection aged or promoted, and tested for references to remember
  aged_objects: {time: 9.28ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # bytes moved, by evacuation or by compaction
  copied_bytes: {time: 0.067ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # references given a new address or colour beside the program, which takes an atomic instruction
  healed_references: {time: 4.99ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # entries put in a forwarding table, or looked up there
  forwarding_probes: {time: 3.93ns, basis: assumed, source: "scaled with the fitted costs, from: a hash, and a compare in cache"}
  # live objects given an address and adjusted by compaction
  compacted_objects: {time: 9.32ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # references whose new address was worked out from the mark bits of the objects before their target
  address_lookups: {time: 74.3ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # dead objects that compaction walked past, for want of a table of mark bits
  skipped_objects: {time: 1.97ns, basis: assumed, source: "scaled with the fitted costs, from: read a mark and a size"}
  # live objects whose lines were marked in a mark-region space
  marked_lines: {time: 1.68ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # cells, lines, objects or words of mark bits examined by a sweep
  swept_cells: {time: 1.11ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # holes visited to search or to coalesce a first-fit list
  free_list_steps: {time: 4.13ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # reference counts raised or lowered
  count_updates: {time: 0.295ns, basis: assumed, source: "scaled with the fitted costs, from: add to a header in cache, without a lock"}
  # objects freed one at a time
  released_objects: {time: 2.95ns, basis: assumed, source: "scaled with the fitted costs, from: find the size class, and push its list"}
  # objects that a cycle search visited after its first pass
  cycle_steps: {time: 7.87ns, basis: assumed, source: "scaled with the fitted costs, from: two more visits to the object"}
  # references entered in, or taken from, the index of referrers
  witness_updates: {time: 1.47ns, basis: assumed, source: "scaled with the fitted costs, from: link or unlink a list entry"}
  # objects visited to repair a timely object's path from a root
  witness_steps: {time: 4.92ns, basis: assumed, source: "scaled with the fitted costs, from: about as much as marking an object"}
  # steps of a pause for which its threads were woken, and then waited for
  hand_offs: {time: 58800ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # times that the program was stopped for a collection, each at a fixed cost
  pauses: {time: 36200ns, basis: measured, source: "fitted to the twins, without twins/table"}
  # objects that a pass over the heap found by their mark bits, to test their references for being stale
  walked_objects: {time: 7.87ns, basis: assumed, source: "scaled with the fitted costs, from: find the next mark bit, and the object's size and slots"}
