about: >-
  Ellis, Kovac and Boehm's GCBench: trees of many sizes, built parents first and children first,
  beside a long-lived tree and a large array. Parents first makes old objects refer to young ones.
params:
  depth: {default: 16, help: The depth of the long-lived tree. Each level doubles the work.}
  doubles: {default: 1250000 * 2 ^ (depth - 16), help: The length of the array.}
classes:
  Node: {size: 32, fields: [left, right]}
  Doubles: {size: 16 + 8 * floor(doubles)}
program:
  - new: {class: Node, shape: tree, depth: depth + 2, into: kept, site: stretch}
  - drop: kept
  - new: {class: Node, shape: tree, depth: depth, build: down, into: kept, site: long-lived}
  - new: {class: Doubles, into: array, site: array}
  - label: warm
  - for: d
    from: 4
    to: depth
    by: 2
    do:
      - let: {trees: (2 ^ (depth + 4) - 2) / (2 ^ (d + 1) - 1)}
      - repeat: trees
        do:
          - new: {class: Node, shape: tree, depth: d, build: down, into: tree, site: top-down}
          - drop: tree
      - repeat: trees
        do:
          - new: {class: Node, shape: tree, depth: d, into: tree, site: bottom-up}
          - drop: tree
