about: A catalogue that stays, and a window of recent orders.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Product: {size: 1000 * size, slots: 1}
  Line: {size: {lognormal: {median: 700 * size, sigma: 0.4}}, slots: 1}
collections:
  orders: {capacity: 100 * live}
program:
  - new: {class: Product, shape: list, length: 1000 * live, into: catalogue}
  - repeat: 800 * rounds
    do:
      - new: {class: Line, shape: list, length: 1 + random(12), into: orders}
      - churn: {class: Line, total: 8KiB * garbage, lifetime: {exponential: {mean: 32KiB}}}
      - work: 50us
