about: >-
  Dining philosophers who put their forks down only when they are finalized. Being timely, each does so
  on leaving the table; with --ignore-hints timely the forks run out, and the dinner deadlocks.
from: steady
params:
  meals: {default: 2000, help: How many philosophers come to dine.}
resources:
  fork: {units: 5, on-empty: deadlock}
classes:
  Philosopher: {size: 64, fields: [left, right, thoughts], hints: [timely], finalizer: 1us}
  Fork: {size: 32, fields: [holder], hints: [timely], holds: fork}
  Thought: {size: 48, slots: 2}
collections:
  seats: {capacity: 2}
program:
  - new: {class: Thought, shape: tree, depth: 13, into: library}
  - {if: meals < 1, then: {label: steady}}
  - repeat: meals
    as: meal
    do:
      - {if: meal == floor(meals / 3), then: {label: steady}}   # the first objects have grown old
      - scope: dine
        do:
          - drop: seats.(meal % 2)
          - new: {class: Philosopher, into: diner}
          - new: {class: Fork, into: diner.left, site: left-fork}
          - new: {class: Fork, into: diner.right, site: right-fork}
          # A fork knows its holder, so counting references does not free them either.
          - set: {diner.left.holder: diner, diner.right.holder: diner}
          - new: {class: Thought, shape: tree, depth: 5, into: diner.thoughts}
          - visit: diner.thoughts
          - set: {seats.(meal % 2): diner, diner: null}
          - work: 50us
