about: >-
  Buffers of 1 to 32 KiB without references, each written once and replaced at random.
  There is little to trace, much to clear, and much to copy for a collector that moves.
seed: 42
params:
  slots: {default: 1000, help: How many buffers are kept.}
  buffers: {default: 80_000, help: How many are allocated.}
classes:
  Array: {}
  Data: {}
  Holder: {size: 32, fields: [bytes]}
program:
  - new: {class: Array, slots: slots, size: 16 + 8 * slots, into: pool}
  - repeat: buffers
    do:
      - new: {class: Holder, into: holder}
      - new: {class: Data, size: 1024 + 1024 * (rnd() % 32), into: bytes}
      - set: {holder.bytes: bytes}
      - let: {slot: rnd() % slots}
      - set: {pool.(slot): holder}
