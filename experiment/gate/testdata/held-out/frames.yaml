about: Frames over a fixed scene, with nothing random.
params: {size: 1, live: 1, rounds: 1, garbage: 1}
classes:
  Mesh: {size: 1400 * size, slots: 1}
  Vertices: {size: 2200 * garbage, slots: 1}
program:
  - new: {class: Mesh, shape: list, length: 1100 * live, into: scene}
  - repeat: 300 * rounds
    do:
      - new: {class: Vertices, shape: list, length: 16, into: frame}
      - new: {class: Mesh, count: 4}
      - work: 200us
