about: Rare large batches among small jobs.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Row: {size: 1500 * size, slots: 1}
collections:
  results: {capacity: 100 * live, replace: random}
program:
  - new: {class: Row, shape: list, length: 500 * live, into: index}
  - repeat: 1000 * rounds
    do:
      - new: {class: Row, shape: list, length: 1 + random(8), into: results}
      - if: chance(0.05)
        then: [{new: {class: Row, shape: list, length: (20 + random(100)) * garbage, into: batch}}, {drop: batch}]
      - work: 40us
