about: >-
  A large table whose slots are overwritten at random with short lists.
  Age says nothing about death, and every store is from old to young: a hard case for generations.
seed: 42
params:
  slots: {default: 65536, help: The size of the table.}
  updates: {default: 2_500_000, help: How many lists are stored.}
classes:
  Refs: {size: ceil((16 + 4 * slots) / 8) * 8, slots: slots}
  Cell: {size: 40, fields: [next]}
variables: [table, list, cell]
program:
  - new: {class: Refs, into: table, site: table}
  - repeat: updates
    do:
      - let: {slot: rnd() % slots}
      - repeat: 1 + rnd() % 7
        do:
          - new: {class: Cell, into: cell, site: cell}
          - set: {cell.next: list, list: cell, cell: null}
      - set: {table.(slot): list, list: null}
