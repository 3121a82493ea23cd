about: Compilation units of uneven size, beside a symbol table that grows.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Symbol: {size: 1150 * size, slots: 1}
  Syntax: {size: 2600 * garbage, slots: 2}
collections:
  symbols: {capacity: 400 * live}
program:
  - new: {class: Symbol, shape: list, length: 700 * live, into: library}
  - repeat: 200 * rounds
    do:
      - new: {class: Syntax, shape: dag, length: {lognormal: {median: 25, sigma: 0.6}, min: 1}, into: unit}
      - new: {class: Symbol, into: symbols, count: 3}
      - work: 250us
