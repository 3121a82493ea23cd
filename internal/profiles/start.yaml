# Where the fit of the stock profiles starts. The measured costs are those of the
# twins' machine, and stay. The others are estimates from the instructions that the
# work takes, at about 0.25 ns a cycle, towards which the fit is pulled.
format: gcsim-costs/1
pause_threshold: 10us
caches: {l1: 48KiB, l2: 1MiB, l3: 16MiB}
costs:
  l2_hits: {time: 3.2ns, basis: measured, source: "a chain of random loads in 512 KiB, less one in 32 KiB"}
  l3_hits: {time: 12.3ns, basis: measured, source: "the same in 4 MiB"}
  cache_misses: {time: 157ns, basis: measured, source: "the same in 64 MiB"}
  store_misses: {time: 8.4ns, basis: measured, source: "random accesses in 64 MiB that nothing waits for"}
  streamed_lines: {time: 1ns, basis: measured, source: "clearing 256 MiB, less clearing 32 KiB, for each 64 bytes"}
  zeroed_bytes: {time: 0.009ns, basis: measured, source: "clearing 32 KiB"}
  overlapped_misses: {time: 45ns, source: "three or four under way at once"}
  overlapped_hits: {time: 1ns, source: "a dozen under way at once"}
  prefetched_lines: {time: 3ns, source: "a stream that is read a word at a time"}
  event: {time: 0.1ns, source: "mostly a move between registers"}
  access: {time: 0.3ns, source: "an address, and a load or a store"}
  bump_allocations: {time: 1ns, source: "add, compare, and write a header"}
  list_allocations: {time: 3ns, source: "find the size class, and pop its list"}
  barriers: {time: 0.3ns, source: "a compare and a branch"}
  remembered_stores: {time: 2ns, source: "mark a card, or append to a buffer"}
  scanned_roots: {time: 1ns, source: "a load, through a frame's map"}
  remembered_slots: {time: 3ns, source: "find the slot's object, test it, and remember it again"}
  marked_objects: {time: 3ns, source: "find the object's size and slots"}
  stacked_objects: {time: 4ns, source: "set a mark, push and pop"}
  atomic_marks: {time: 4ns, source: "an uncontended locked instruction"}
  shared_objects: {time: 12ns, source: "a queue's fence, and lines that pass between cores"}
  scanned_slots: {time: 0.4ns, source: "a load and a test for null"}
  visited_tests: {time: 0.6ns, source: "test a bit in cache"}
  copied_objects: {time: 1.5ns, source: "allocate, and leave a forwarding address"}
  aged_objects: {time: 6ns, source: "choose a space, count the age, and test each slot"}
  copied_bytes: {time: 0.04ns, source: "a load and a store for each word"}
  compacted_objects: {time: 8ns, source: "three more passes over the object"}
  skipped_objects: {time: 2ns, source: "read a mark and a size"}
  marked_lines: {time: 3ns, source: "find the object's lines, and set their marks"}
  swept_cells: {time: 2ns, source: "test a mark, and link the cell"}
  free_list_steps: {time: 2ns, source: "follow a link, and compare sizes"}
  count_updates: {time: 0.3ns, source: "add to a header in cache, without a lock"}
  released_objects: {time: 3ns, source: "find the size class, and push its list"}
  cycle_steps: {time: 8ns, source: "two more visits to the object"}
  witness_updates: {time: 1.5ns, source: "link or unlink a list entry"}
  witness_steps: {time: 5ns, source: "about as much as marking an object"}
  pauses: {time: 30us, source: "stop the threads, and start them again"}
  typed_allocations: {time: 12ns, source: "write a bitmap, and update the assist's credit and the profiler's count"}
  region_barriers: {time: 0.6ns, source: "three compares and branches"}
  fences: {time: 5ns, source: "a locked instruction"}
  dirtied_cards: {time: 5ns, source: "a store, and a push on a queue"}
  refined_cards: {time: 300ns, source: "a fence, and a walk to the card's first object"}
  remembered_cards: {time: 30ns, source: "an insertion in a hash table"}
  scanned_cards: {time: 60ns, source: "a walk to the card's first object"}
  card_slots: {time: 3ns, source: "look up a region's attributes"}
  resolved_pointers: {time: 3ns, source: "find the span, and divide by its cell size"}
  address_lookups: {time: 40ns, source: "count the live words of a block in two bitmaps"}
  runtime_objects: {time: 40ns, source: "marking an object that is seldom in cache"}
  hand_offs: {time: 40us, source: "wake a sleeping thread, and wait for it"}
  load_barriers: {time: 0.3ns, source: "a test and a branch"}
  slow_loads: {time: 5ns, source: "a call into the runtime"}
  healed_references: {time: 4ns, source: "an uncontended locked instruction"}
  forwarding_probes: {time: 4ns, source: "a hash, and a compare in cache"}
  allocation_stalls: {time: 20ns, source: "take a lock, and queue a request"}
  brief_pauses: {time: 5us, source: "flip the barriers' state, and tell each thread"}
  walked_objects: {time: 8ns, source: "find the next mark bit, and the object's size and slots"}
  stopped_threads: {time: 2us, source: "wait for a thread's poll, and retire its buffer"}
  buffer_refills: {time: 50ns, source: "a locked instruction on a line that threads share"}
  discovered_references: {time: 6ns, source: "link it into a list, and test its referent later"}
  ephemeron_tests: {time: 2ns, source: "a load, and a test of a mark"}
  ephemeron_probes: {time: 8ns, source: "a hash, and a short chain"}
  cleared_references: {time: 4ns, source: "a store, and a push on a queue"}
  referrer_updates: {time: 6ns, source: "a hash, and a link"}
  weak_reads: {time: 0.5ns, source: "a test and a branch"}
  finalizer_tests: {time: 3ns, source: "follow a list, and test a mark"}
  pin_updates: {time: 5ns, source: "an uncontended locked instruction"}
  pinned_objects: {time: 20ns, source: "keep its mark, and fill the space around it"}
  fresh_pages: {time: 2us, source: "a fault, and clearing the page, in a virtual machine"}
