about: >-
  Many records, each the only holder of its fields, beside short-lived jobs that refer to them.
  A keystone and its members are handled as one: compare with --ignore-hints keystone.
from: steady
params:
  count: {default: 4000, help: How many records are alive.}
  jobs: {default: 24_000, help: How many jobs run.}
classes:
  Record: {size: 272, slots: 32, hints: [keystone]}
  Field: {size: 24}
  Job: {size: 64, fields: [self, source, result]}
  Result: {size: 256, slots: 1}
collections:
  records: {capacity: count, replace: random}
  pending: {capacity: 200}
subs:
  load:
    do:
      - new: {class: Record, into: record}
      - {repeat: len(record), as: i, do: {new: {class: Field, into: record.(i)}}}
      - set: {records: record}
program:
  - {repeat: count, do: {call: load}}
  - label: warm
  - {if: jobs < 1, then: {label: steady}}
  - repeat: jobs
    as: i
    do:
      - {if: i == floor(jobs / 4), then: {label: steady}}   # the first objects have grown old
      - new: {class: Job, into: job}
      - set: {job.self: job, job.source: pick(records)}   # a cycle that refers to a keystone
      - new: {class: Result, shape: list, length: 20, into: job.result}
      - touch: pick(job.source)
      - visit: job.result
      - if: chance(0.02)   # some jobs wait, and grow old before they die
        then:
          - set: {pending: job}
      - if: chance(0.2)
        then:
          - call: load
