about: A large table whose lists are read and then replaced at random, so that age says nothing of death.
seed: 42
params:
  slots: {default: 100_000, help: The size of the table.}
  updates: {default: 1_400_000, help: How many lists are replaced.}
classes:
  Array: {}
  Cell: {size: 48, fields: [next]}
program:
  - new: {class: Array, slots: slots, size: 16 + 8 * slots, into: table}
  - repeat: updates
    do:
      - let: {slot: rnd() % slots}
      - set: {cell: table.(slot)}
      - while: cell
        do:
          - set: {cell: cell.next}
      - repeat: 1 + rnd() % 7
        do:
          - new: {class: Cell, into: fresh}
          - set: {fresh.next: cell, cell: fresh}
      - set: {table.(slot): cell}
