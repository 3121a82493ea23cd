about: Lists that replace one another at random, beside a table that stays.
params: {rounds: 5, length: 20}
classes:
  Table: {size: 64, slots: 2}
  Cell: {size: 256, slots: 1}
collections:
  lists: {capacity: 30, replace: random}
program:
  - new: {class: Table, shape: tree, depth: 9, into: table}
  - repeat: 100 * rounds
    do:
      - scope: step
        do:
          - new: {class: Cell, shape: list, length: 1 + random(length), into: lists}
          - work: 20us
