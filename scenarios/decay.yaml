about: >-
  Radioactive decay: each new object replaces one chosen at random, so lifetimes are exponential
  and live bytes constant. Age says nothing about death, and the textbook formulas hold.
params:
  live: {default: 2MiB, help: "The live bytes, which are also the mean lifetime."}
  size: {default: 128B, help: The size of each object.}
  total: {default: 256MiB, help: The bytes allocated in all.}
classes:
  Atom: {size: size}
collections:
  atoms: {capacity: live / size, replace: random, hold: roots}   # roots add nothing to the heap
program:
  - new: {class: Atom, into: atoms, count: total / size}
