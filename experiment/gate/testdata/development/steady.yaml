about: A queue with nothing random, as in a recording.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Item: {size: 1100 * size, slots: 1}
program:
  - repeat: 20 * rounds * 100
    do:
      - queue: {class: Item, into: q, capacity: 800 * live}
      - new: {class: Item, size: 3000 * garbage, count: 2}
      - work: 20us
