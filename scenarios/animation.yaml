about: >-
  An animation that must not stutter. The no-delay pragma moves every pause out of draw and into the
  gaps between frames; with --set smooth=false, pauses land inside it.
from: steady
params:
  frames: {default: 600, help: How many frames are drawn.}
  smooth: {default: true, help: Whether draw says no-delay.}
classes:
  Scenery: {size: 96, slots: 2}
  Sprite: {size: 128, slots: 2}
  Vertex: {size: 96, slots: 1}
  Event: {size: {lognormal: {median: 48B, sigma: 0.5}}}
variables: [scene]
subs:
  render:
    code: 24KiB
    do:
      - new: {class: Sprite, shape: tree, depth: 8, into: scene}
      - visit: scene
      - new: {class: Vertex, shape: list, length: 64, count: 16}
      - work: 4ms
program:
  - new: {class: Scenery, shape: tree, depth: 14, into: world}
  - {if: frames < 1, then: {label: steady}}
  - repeat: frames
    as: frame
    do:
      - {if: frame == floor(frames / 4), then: {label: steady}}   # the first objects have grown old
      - if: smooth
        then: {scope: draw, pragmas: [no-delay], do: {call: render}}
        else: {scope: draw, do: {call: render}}
      - churn: {class: Event, total: 2KiB, lifetime: {exponential: {mean: 8KiB}}}
      - work: 12ms
