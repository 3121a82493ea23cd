about: Binary trees, built children first and walked once, beside one that lives long.
seed: 42
params:
  depth: {default: 17, help: The depth of the long-lived tree. Each level doubles the work.}
classes:
  Node: {size: 32, fields: [left, right]}
subs:
  build:
    args: {height: number}
    do:
      - if: height > 0
        then:
          - {call: build, with: {height: height - 1}, into: left}
          - {call: build, with: {height: height - 1}, into: right}
          - new: {class: Node, into: node}
          - set: {node.left: left, node.right: right}
          - return: node
      - new: {class: Node, into: node}
      - return: node
  visit:
    args: {node: object}
    do:
      - set: {child: node.left}
      - if: child
        then:
          - {call: visit, with: {node: child}}
          - set: {child: node.right}
          - {call: visit, with: {node: child}}
program:
  - {call: build, with: {height: depth}, into: kept}
  - for: d
    from: 4
    to: depth
    by: 4
    do:
      - repeat: 2 ^ (depth + 3 - d)
        do:
          - {call: build, with: {height: d}, into: tree}
          - {call: visit, with: {node: tree}}
          - set: {tree: null}
  - {call: visit, with: {node: kept}}
