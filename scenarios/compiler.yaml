about: >-
  A compiler whose passes are local: a collection inside one looks only at what that pass allocated,
  not at the large symbol table. With --set local=false, each costs as much as the whole heap.
from: warm
params:
  units: {default: 20, help: How many source files are compiled.}
  local: {default: true, help: Whether the passes say local.}
code-capacity: 1MiB
classes:
  Symbol: {size: 64, slots: 2}
  Syntax: {size: 48, fields: [left, right, symbol]}
  Block: {size: 96, slots: 3}
  Code: {size: 16KiB}
collections:
  symbols: {capacity: 64}
  output: {capacity: units}
subs:
  parse:
    code: 48KiB
    args: {depth: number}
    do:
      - new: {class: Syntax, into: node}
      - if: depth == 0
        then: {set: {node.symbol: pick(symbols)}}
        else:
          - {call: parse, with: {depth: depth - 1}, into: node.left}
          - {call: parse, with: {depth: depth - 1}, into: node.right}
      - return: node
  optimise:
    code: 160KiB
    do:
      - repeat: 3
        do:
          - new: {class: Block, shape: graph, fanout: 3, length: 500, into: flow, count: 4}
          - visit: flow
          - work: 200us
          - collect: 2   # tidy up between rounds
program:
  - new: {class: Symbol, shape: tree, depth: 10, into: symbols, count: 64}
  - label: warm
  - repeat: units
    do:
      - {call: parse, with: {depth: 10}, into: tree}
      - visit: tree
      - if: local
        then: {scope: pass, pragmas: [local], do: {call: optimise}}
        else: {scope: pass, do: {call: optimise}}
      - new: {class: Code, into: output}
