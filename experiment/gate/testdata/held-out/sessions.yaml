about: Sessions that end at random, and messages of mixed lifetimes.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Session: {size: {uniform: {min: 800 * size, max: 2400 * size}}, slots: 1}
  Message: {size: {exponential: {mean: 1500 * size}, min: 32}, slots: 1}
collections:
  sessions: {capacity: 300 * live, replace: random}
program:
  - new: {class: Session, shape: list, length: 3, into: sessions, count: 300 * live}
  - repeat: 1000 * rounds
    do:
      - if: chance(0.3)
        then: {new: {class: Session, shape: list, length: 1 + random(5), into: sessions}}
      - churn: {class: Message, total: 9KiB * garbage, lifetime: {mix: [{weight: 9, exponential: {mean: 16KiB}}, {weight: 1, value: 512KiB}]}}
      - work: 40us
