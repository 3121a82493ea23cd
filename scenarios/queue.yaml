about: >-
  A linked queue whose items still refer to the next after they leave.
  One dead item in old space keeps all later ones alive through young collections: nepotism.
seed: 42
params:
  items: {default: 3_000_000, help: How many items pass through.}
  length: {default: 20_000, help: How many are in the queue at once.}
classes:
  Item: {size: 32, fields: [next, payload]}
  Bytes: {}
variables: [head, tail, item, bytes]
program:
  - new: {class: Item, into: head, site: first}
  - set: {tail: head}
  - repeat: items
    as: i
    do:
      - new: {class: Item, into: item, site: item}
      - new: {class: Bytes, size: ceil((32 + rnd() % 128) / 8) * 8, into: bytes, site: payload}
      - set: {item.payload: bytes, tail.next: item, tail: item, item: null, bytes: null}
      - if: i >= length
        then:
          - set: {head: head.next}
