about: Each new object replaces one chosen at random.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Atom: {size: {uniform: {min: 500 * size, max: 2500 * size}}}
collections:
  atoms: {capacity: 1000 * live, replace: random}
program:
  - repeat: 4000 * rounds
    do:
      - new: {class: Atom, into: atoms}
      - churn: {class: Atom, total: 2KiB * garbage, lifetime: 4KiB}
      - work: 10us
