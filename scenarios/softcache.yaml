about: >-
  Decoded images that are softly held once they leave the screen. A collector keeps them until memory is short,
  so the heap fills with floating garbage that it must trace. Compare with --set soft=false, where they are weakly held.
from: warm
params:
  images: {default: 2000, help: How many images there are.}
  shown: {default: 100, help: How many are on the screen at once.}
  views: {default: 20_000, help: How many times one is asked for.}
  soft: {default: true, help: "Whether the cache's references are soft, or weak."}
classes:
  Image: {size: 64, fields: [tiles]}
  Tile: {size: 1KiB, slots: 2}
  Scratch: {size: 512, slots: 1}
  SoftReference: {size: 40, fields: [image], soft: [image]}
  WeakReference: {size: 40, fields: [image], weak: [image]}
  Widget: {size: 64, slots: 2}
collections:
  cache: {capacity: images}
  screen: {capacity: shown}
program:
  - new: {class: Widget, shape: tree, depth: 13, into: window}
  - if: soft
    then: {new: {class: SoftReference, into: cache, count: images}}
    else: {new: {class: WeakReference, into: cache, count: images}}
  - label: warm
  - repeat: views
    do:
      - scope: view
        do:
          - let: {i: {zipf: {keys: images, skew: 1.3}}}
          - set: {image: cache.(i).image}
          - if: not image   # the program takes the reference as cleared once nothing holds the image strongly
            then:
              - new: {class: Image, into: image}
              - new: {class: Tile, shape: tree, depth: 2, into: image.tiles}
              - set: {cache.(i).image: image}
              - work: 20us
          - set: {screen: image}
          - visit: image.tiles
          - new: {class: Scratch, shape: list, length: 8}
          - work: 5us
