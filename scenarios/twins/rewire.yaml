about: "Many stores between old objects, and little allocation: the cost is the barrier's."
seed: 42
params:
  slots: {default: 100_000, help: "How many holders there are, and how many leaves."}
  rounds: {default: 1_500_000, help: Each makes six stores and one new leaf.}
classes:
  Array: {}
  Leaf: {size: 64, fields: [unused]}
  Holder: {size: 32, fields: [leaf]}
program:
  - new: {class: Array, slots: slots, size: 16 + 8 * slots, into: holders}
  - new: {class: Array, slots: slots, size: 16 + 8 * slots, into: leaves}
  - repeat: slots
    as: i
    do:
      - new: {class: Holder, into: holder}
      - set: {holders.(i): holder}
      - new: {class: Leaf, into: leaf}
      - set: {leaves.(i): leaf}
  - repeat: rounds
    do:
      - repeat: 6
        do:
          - let: {a: rnd() % slots, b: rnd() % slots}
          - set: {holder: holders.(a), leaf: leaves.(b), holder.leaf: leaf}
      - new: {class: Leaf, into: leaf}
      - set: {leaves.(b): leaf}
