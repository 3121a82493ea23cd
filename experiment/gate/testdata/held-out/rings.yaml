about: A window of rings, and graphs that die young.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Link: {size: 900 * size, slots: 2}
  Vertex: {size: 1800 * garbage, slots: 2}
collections:
  recent: {capacity: 100 * live}
program:
  - repeat: 500 * rounds
    do:
      - new: {class: Link, shape: ring, length: 4 + random(12), into: recent}
      - new: {class: Vertex, shape: graph, length: 2 + random(10), into: scratch}
      - work: 80us
