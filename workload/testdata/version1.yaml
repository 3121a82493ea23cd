format: gcsim-scenario/1
about: A little of each part of the language.
seed: 7
params:
  n: 2
  pause: {default: 2µs, help: A time.}
code-capacity: 1MiB
resources:
  file: 4
  lock: {units: 1, on-empty: deadlock}
roles:
  Closeable: {hints: [timely]}
classes:
  Node: {size: 24B, fields: [left, right]}
  File: {does: [Closeable], holds: {file: 2}, finalizer: pause}
  Lock: {holds: lock}
variables:
  config: {hints: [tardy]}
collections:
  gods: {capacity: n, hints: [immortal]}
subs:
  open:
    code: 4KiB
    captures: [config]
    args: {time: time}
    do:
      - new: {class: File, into: config.left}
      - work: time
      - return: config.left
program:
  - new: {class: Node, shape: tree, depth: 1, into: config}
  - closure: {sub: open, into: opener}
  - scope: draw
    pragmas: [no-delay, tardy]
    do:
      - {call: opener, with: {time: n * pause}, into: file}
      - new: {class: Lock, size: 8 * (1 + rnd() % 4), into: gods, site: lock}
  - get: config.right
  - hint: {config.right: [keystone]}
  - queue: {class: Node, into: q, capacity: 1, count: n}
  - label: warm
  - collect: 2
  - collect: {generation: 0}
  - {finalize: config, recursive: true}
  - {request: generational, with: {nursery: 8 MiB, tenure: n}}
