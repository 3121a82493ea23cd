about: >-
  A pantheon of immortal gods, each with a temple and a mortal priest. Priests come and go, and live
  as long as a god refers to them. The audit shows one immortal that is forgotten, and never freed.
  Compare with --ignore-hints immortal.
from: warm
params:
  gods: {default: 200, help: How many gods there are.}
  days: {default: 20_000, help: How many priests are replaced.}
classes:
  God: {size: 128, fields: [temple, priest]}
  Titan: {size: 4KiB, hints: [immortal]}
  Stone: {size: 32, slots: 2}
  Priest: {size: 64, fields: [god, prayers]}
  Prayer: {size: 200, slots: 1}
collections:
  pantheon: {capacity: gods, hints: [immortal]}
program:
  - new: {class: Titan, into: titan}
  - new: {class: God, into: pantheon, count: gods}
  - scope: creation
    pragmas: [immortal]
    do:
      - repeat: gods
        as: i
        do:
          - new: {class: Stone, shape: tree, depth: 8, into: pantheon.(i).temple}
  - label: warm
  - repeat: days
    do:
      - set: {god: pick(pantheon)}
      - new: {class: Priest, into: god.priest}
      - set: {god.priest.god: god}
      - new: {class: Prayer, shape: list, length: 5 + random(30), into: god.priest.prayers}
      - visit: god.priest.prayers
  - drop: [god, titan]
  - label: twilight
  - collect: 2
