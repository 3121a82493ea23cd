about: >-
  Binary trees, built children first: one that lives long, and many that die young.
  Tracing collectors gain from the short lives, and counting pays for every object.
params:
  depth: {default: 18, help: The depth of the long-lived tree. Each level doubles the work.}
classes:
  Tree: {size: 24, fields: [left, right]}
program:
  - new: {class: Tree, shape: tree, depth: depth + 1, into: kept, site: stretch}
  - drop: kept
  - new: {class: Tree, shape: tree, depth: depth, into: kept, site: long-lived}
  - label: warm
  - for: level
    from: 1
    to: ceil(depth / 4)
    do:
      - let:
          d: min(4 * level, depth)
      - repeat: 2 ^ (depth + 3 - d)
        do:
          - new: {class: Tree, shape: tree, depth: d, into: tree, site: short-lived}
          - drop: tree
