about: Random stores of young lists into an old table.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Table: {}
  Cell: {size: 1300 * size, slots: 1}
  Key: {size: {uniform: {min: 1000 * garbage, max: 7000 * garbage}}}
program:
  - new: {class: Table, slots: 500 * live, into: table}
  - repeat: 2000 * rounds
    do:
      - new: {class: Cell, shape: list, length: 1 + random(3), into: pick(table)}
      - new: {class: Key, into: key}
      - work: 25us
