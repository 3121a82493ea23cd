about: >-
  Nearly all garbage is in cycles: rings, and graphs with random edges. Reference counts alone
  free none of it, so refcount must search, while tracing collectors do not notice.
params:
  rounds: {default: 4000, help: How many rings and graphs are made.}
  window: {default: 400, help: How many are alive at once.}
classes:
  Link: {size: 48, slots: 2}
  Vertex: {size: 64, slots: 3}
collections:
  recent: {capacity: window}
program:
  - repeat: rounds
    do:
      - new: {class: Link, shape: ring, links: double, length: 20 + random(160), into: recent}
      - new: {class: Vertex, shape: graph, fanout: 3, length: 20 + random(80), into: scratch}
      - visit: pick(recent)
      - work: 10us
