about: >-
  A linked queue of items with payloads. An item that leaves still refers to the next,
  so one dead item in an old generation keeps all later ones alive.
seed: 42
params:
  items: {default: 2_500_000, help: How many pass through the queue.}
  length: {default: 50_000, help: How many it holds.}
classes:
  Data: {}
  Item: {size: 32, fields: [next, payload]}
program:
  - new: {class: Item, into: head}
  - set: {tail: head}
  - repeat: items
    as: i
    do:
      - new: {class: Item, into: item}
      - new: {class: Data, size: 32 + 16 * (rnd() % 8), into: payload}
      - set: {item.payload: payload, tail.next: item, tail: item}
      - if: i >= length
        then:
          - set: {head: head.next}
