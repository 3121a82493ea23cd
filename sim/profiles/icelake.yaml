format: gcsim-costs/1
pause_threshold: 10us
caches: {l1: 48KiB, l2: 1280KiB, l3: 2MiB}
costs:
  # events, which cost the program this much under any collector
  event: {time: 0.125ns, basis: assumed, source: "scaled with the fitted costs, from: mostly a move between registers"}
  # loads from objects and stores into them, on top of that
  access: {time: 0.374ns, basis: assumed, source: "scaled with the fitted costs, from: an address, and a load or a store"}
  # dependent loads served by the second-level cache
  l2_hits: {time: 3.97ns, basis: assumed, source: "scaled with the fitted costs, from: a chain of random loads in 512 KiB, less one in 32 KiB"}
  # dependent loads served by the third-level cache
  l3_hits: {time: 15.2ns, basis: assumed, source: "scaled with the fitted costs, from: the same in 4 MiB"}
  # dependent loads that waited for main memory
  cache_misses: {time: 224ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # independent loads that went to main memory
  overlapped_misses: {time: 66.4ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # stores and updates that went to main memory
  store_misses: {time: 10.4ns, basis: assumed, source: "scaled with the fitted costs, from: random accesses in 64 MiB that nothing waits for"}
  # lines of main memory that were fetched ahead, as a neighbour had just been used
  prefetched_lines: {time: 3.88ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # lines of main memory that were cleared, copied or swept in order
  streamed_lines: {time: 1.24ns, basis: assumed, source: "scaled with the fitted costs, from: clearing 256 MiB, less clearing 32 KiB, for each 64 bytes"}
  # stores and independent loads served by the third-level cache
  overlapped_hits: {time: 0.988ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # pages that a collector copied into before anything else had touched them, in a process that has just started
  fresh_pages: {time: 2480ns, basis: assumed, source: "scaled with the fitted costs, from: a fault, and clearing the page, in a virtual machine"}
  # times that the program was stopped only to change a concurrent cycle's phase, with no roots or tables to prepare
  brief_pauses: {time: 6090ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # further threads of the program that a pause stopped, and whose stacks and allocation buffers it took in
  stopped_threads: {time: 2530ns, basis: assumed, source: "scaled with the fitted costs, from: wait for a thread's poll, and retire its buffer"}
  # allocation buffers that one of several threads took from the shared heap
  buffer_refills: {time: 63.5ns, basis: assumed, source: "scaled with the fitted costs, from: a locked instruction on a line that threads share"}
  # objects that a pass over the heap found by their mark bits, to test their references for being stale
  walked_objects: {time: 9.99ns, basis: assumed, source: "scaled with the fitted costs, from: find the next mark bit, and the object's size and slots"}
  # weak slots that a trace listed, as it had not yet reached their referent, and looked at again
  discovered_references: {time: 7.44ns, basis: assumed, source: "scaled with the fitted costs, from: link it into a list, and test its referent later"}
  # keys tested in the rounds that find which ephemerons hold their value
  ephemeron_tests: {time: 2.48ns, basis: assumed, source: "scaled with the fitted costs, from: a load, and a test of a mark"}
  # ephemerons entered in a table by their key, or found there
  ephemeron_probes: {time: 9.92ns, basis: assumed, source: "scaled with the fitted costs, from: a hash, and a short chain"}
  # weak and soft slots and ephemerons cleared, in dead holders too
  cleared_references: {time: 4.96ns, basis: assumed, source: "scaled with the fitted costs, from: a store, and a push on a queue"}
  # weak slots entered in, or taken from, the side table of an object's weak referrers
  referrer_updates: {time: 7.44ns, basis: assumed, source: "scaled with the fitted costs, from: a hash, and a link"}
  # reads of weak slots that a barrier tested
  weak_reads: {time: 0.62ns, basis: assumed, source: "scaled with the fitted costs, from: a test and a branch"}
  # objects with a queued finalizer that were tested at the end of a trace
  finalizer_tests: {time: 3.72ns, basis: assumed, source: "scaled with the fitted costs, from: follow a list, and test a mark"}
  # pins and unpins, each an atomic instruction
  pin_updates: {time: 6.2ns, basis: assumed, source: "scaled with the fitted costs, from: an uncontended locked instruction"}
  # pinned objects that a collection would have moved, and had to work around
  pinned_objects: {time: 24.8ns, basis: assumed, source: "scaled with the fitted costs, from: keep its mark, and fill the space around it"}
  # objects placed by moving a pointer
  bump_allocations: {time: 1.65ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects placed from a free list
  list_allocations: {time: 8.44ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects placed from a free list by a call that also records their layout, and accounts for assists and profiling
  typed_allocations: {time: 27.9ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # times that an allocation asked to wait for a concurrent collector; the wait is lost time but no pause
  allocation_stalls: {time: 24.9ns, basis: assumed, source: "scaled with the fitted costs, from: take a lock, and queue a request"}
  # bytes cleared for new objects
  zeroed_bytes: {time: 0.011ns, basis: assumed, source: "scaled with the fitted costs, from: clearing 32 KiB"}
  # stores that a barrier tested
  barriers: {time: 0.374ns, basis: assumed, source: "scaled with the fitted costs, from: a compare and a branch"}
  # stores that a barrier recorded
  remembered_stores: {time: 2.49ns, basis: assumed, source: "scaled with the fitted costs, from: mark a card, or append to a buffer"}
  # pointers that a barrier buffered, and then looked up to find their object and test its mark
  resolved_pointers: {time: 3.74ns, basis: assumed, source: "scaled with the fitted costs, from: find the span, and divide by its cell size"}
  # stores tested for being null, within one region, or into a young object
  region_barriers: {time: 0.749ns, basis: assumed, source: "scaled with the fitted costs, from: three compares and branches"}
  # stores that passed those tests, and so waited at a memory fence before reading their card
  fences: {time: 9.86ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # clean cards that were dirtied and queued for refinement
  dirtied_cards: {time: 6.25ns, basis: assumed, source: "scaled with the fitted costs, from: a store, and a push on a queue"}
  # queued cards that were cleaned and read while the program ran
  refined_cards: {time: 374ns, basis: assumed, source: "scaled with the fitted costs, from: a fence, and a walk to the card's first object"}
  # cards entered in a region's remembered set
  remembered_cards: {time: 37.4ns, basis: assumed, source: "scaled with the fitted costs, from: an insertion in a hash table"}
  # loads that a barrier tested
  load_barriers: {time: 0.374ns, basis: assumed, source: "scaled with the fitted costs, from: a test and a branch"}
  # loads that failed that test, and called the barrier's slow path
  slow_loads: {time: 6.25ns, basis: assumed, source: "scaled with the fitted costs, from: a call into the runtime"}
  # roots scanned
  scanned_roots: {time: 1.25ns, basis: assumed, source: "scaled with the fitted costs, from: a load, through a frame's map"}
  # slots scanned on dirty cards or from remembered sets
  remembered_slots: {time: 3.74ns, basis: assumed, source: "scaled with the fitted costs, from: find the slot's object, test it, and remember it again"}
  # queued or remembered cards that a pause merged and read
  scanned_cards: {time: 74.9ns, basis: assumed, source: "scaled with the fitted costs, from: a walk to the card's first object"}
  # slots whose target's region was looked up, to scan or refine a card or to rebuild remembered sets
  card_slots: {time: 5.43ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects that a trace reached, whether it then copied them or not
  marked_objects: {time: 1.28ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # of those, the ones that passed through a mark stack, which Cheney's scan does without
  stacked_objects: {time: 8.14ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects marked or claimed beside another thread, which takes an atomic instruction
  atomic_marks: {time: 5.42ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects that one of several threads evacuated through a work-stealing queue
  shared_objects: {time: 13.4ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # slots read in reached objects
  scanned_slots: {time: 0.5ns, basis: assumed, source: "scaled with the fitted costs, from: a load and a test for null"}
  # references tested for having been reached before
  visited_tests: {time: 0.749ns, basis: assumed, source: "scaled with the fitted costs, from: test a bit in cache"}
  # objects of the runtime's own, which no trace shows, that a concurrent phase or a full collection visited
  runtime_objects: {time: 107ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects evacuated to another space
  copied_objects: {time: 1.87ns, basis: assumed, source: "scaled with the fitted costs, from: allocate, and leave a forwarding address"}
  # of those, the ones that a young collection aged or promoted, and tested for references to remember
  aged_objects: {time: 10.5ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # bytes moved, by evacuation or by compaction
  copied_bytes: {time: 0.094ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # references given a new address or colour beside the program, which takes an atomic instruction
  healed_references: {time: 6.47ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # entries put in a forwarding table, or looked up there
  forwarding_probes: {time: 5ns, basis: assumed, source: "scaled with the fitted costs, from: a hash, and a compare in cache"}
  # live objects given an address and adjusted by compaction
  compacted_objects: {time: 9.5ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # references whose new address was worked out from the mark bits of the objects before their target
  address_lookups: {time: 76.2ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # dead objects that compaction walked past, for want of a table of mark bits
  skipped_objects: {time: 3.26ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
  # live objects whose lines were marked in a mark-region space
  marked_lines: {time: 2.42ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # cells, lines, objects or words of mark bits examined by a sweep
  swept_cells: {time: 1.44ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # holes visited to search or to coalesce a first-fit list
  free_list_steps: {time: 5.42ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # reference counts raised or lowered
  count_updates: {time: 0.361ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # objects freed one at a time
  released_objects: {time: 3.74ns, basis: assumed, source: "scaled with the fitted costs, from: find the size class, and push its list"}
  # objects that a cycle search visited after its first pass
  cycle_steps: {time: 9.99ns, basis: assumed, source: "scaled with the fitted costs, from: two more visits to the object"}
  # references entered in, or taken from, the index of referrers
  witness_updates: {time: 1.87ns, basis: assumed, source: "scaled with the fitted costs, from: link or unlink a list entry"}
  # objects visited to repair a timely object's path from a root
  witness_steps: {time: 6.25ns, basis: assumed, source: "scaled with the fitted costs, from: about as much as marking an object"}
  # steps of a pause for which its threads were woken, and then waited for
  hand_offs: {time: 76000ns, basis: assumed, source: "scaled with the fitted costs, from: fitted to the twins"}
  # times that the program was stopped for a collection, each at a fixed cost
  pauses: {time: 91900ns, basis: measured, source: "fitted to HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)"}
