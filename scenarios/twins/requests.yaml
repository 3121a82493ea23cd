about: Short requests that look up a large index, build a view and a body, and now and then keep a session.
seed: 42
params:
  depth: {default: 18, help: The depth of the index. Each level doubles it.}
  requests: {default: 120_000, help: How many are served.}
classes:
  Array: {}
  Data: {}
  Node: {size: 48, fields: [left, right]}
  Chunk: {size: 32, fields: [next, bytes]}
subs:
  build:
    args: {height: number}
    do:
      - new: {class: Node, into: node}
      - if: height > 0
        then:
          - {call: build, with: {height: height - 1}, into: child}
          - set: {node.left: child}
          - {call: build, with: {height: height - 1}, into: child}
          - set: {node.right: child}
      - return: node
  body:
    args: {length: number}
    do:
      - repeat: length
        do:
          - new: {class: Chunk, into: chunk}
          - new: {class: Data, size: 64 + 64 * (rnd() % 8), into: bytes}
          - set: {chunk.bytes: bytes, chunk.next: first, first: chunk}
      - return: first
  descend:
    args: {node: object}
    do:
      - while: node
        do:
          - if: rnd() % 2 == 0
            then:
              - set: {node: node.left}
            else:
              - set: {node: node.right}
program:
  - {call: build, with: {height: depth}, into: index}
  - new: {class: Array, slots: 1000, size: 16 + 8 * 1000, into: sessions}
  - repeat: requests
    do:
      - {call: descend, with: {node: index}}
      - {call: build, with: {height: 4}, into: view}
      - {call: descend, with: {node: view}}
      - {call: body, with: {length: 4 + rnd() % 12}, into: reply}
      - if: rnd() % 50 == 0
        then:
          - let: {slot: rnd() % 1000}
          - set: {sessions.(slot): reply}
