about: >-
  Lists that grow side by side among garbage, and are then walked again and again.
  Their layout decides the program's speed, so moving them can pay for itself.
seed: 42
params:
  cells: {default: 300_000, help: The cells in all of the 2000 lists.}
  walks: {default: 20, help: How often each list is walked.}
classes:
  Array: {}
  Cell: {size: 48, fields: [next]}
program:
  - new: {class: Array, slots: 2000, size: 16 + 8 * 2000, into: lists}
  - repeat: cells
    do:
      - let: {slot: rnd() % 2000}
      - new: {class: Cell, into: cell}
      - set: {rest: lists.(slot), cell.next: rest, lists.(slot): cell}
      - repeat: 2
        do:
          - new: {class: Cell, into: scrap}
  - repeat: walks
    do:
      - repeat: 2000
        as: i
        do:
          - set: {cell: lists.(i)}
          - while: cell
            do:
              - set: {cell: cell.next}
          - repeat: 100
            do:
              - new: {class: Cell, into: scrap}
