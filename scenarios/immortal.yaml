about: >-
  A large table of constants that is never freed, beside short-lived jobs that refer into it. Immortal
  objects are never marked, copied or counted: compare with --ignore-hints immortal.
from: warm
params:
  trees: {default: 64, help: "The size of the hinted structure, in trees of 2047 objects."}
  jobs: {default: 24_000, help: How many jobs run.}
classes:
  Constant: {size: 32, slots: 2, hints: [immortal]}
  Job: {size: 64, fields: [self, source, result]}
  Result: {size: 256, slots: 1}
collections:
  forest: {capacity: trees}
  pending: {capacity: 400}
program:
  - new: {class: Constant, shape: tree, depth: 10, into: forest, count: trees}
  - label: warm
  - repeat: jobs
    do:
      - new: {class: Job, into: job}
      - set: {job.self: job, job.source: pick(forest)}   # a cycle that refers into the structure
      - new: {class: Result, shape: list, length: 20, into: job.result}
      - {visit: job.source, limit: 4}
      - visit: job.result
      - if: chance(0.1)   # some jobs wait, and grow old before they die
        then:
          - set: {pending: job}
