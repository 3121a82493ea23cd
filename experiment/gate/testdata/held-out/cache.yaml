about: A cache of pages under a skewed load.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Page: {size: {lognormal: {median: 1500 * size, sigma: 0.5}}}
  Buffer: {size: 4500 * garbage}
program:
  - repeat: 2500 * rounds
    do:
      - cache: {class: Page, into: pages, capacity: 700 * live, keys: 20000, skew: 0.8}
      - new: {class: Buffer, into: reply}
      - work: 20us
