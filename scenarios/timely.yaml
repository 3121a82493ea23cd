about: >-
  Connections that must close the moment they are dropped, inside a holder or a cycle too.
  With the hint no request waits for one; with --ignore-hints timely the pool runs dry and forces collections.
from: steady
params:
  requests: {default: 5000, help: How many requests are served.}
resources:
  connection: 32
classes:
  Connection: {size: 96, hints: [timely], holds: connection, finalizer: 2us}
  Transaction: {size: 64, fields: [connection, cursor]}
  Cursor: {size: 48, fields: [transaction, rows]}
  Row: {size: 96, slots: 1}
  Index: {size: 48, slots: 2}
collections:
  open: {capacity: 8, replace: random}
program:
  - new: {class: Index, shape: tree, depth: 14, into: index}
  - {if: requests < 1, then: {label: steady}}
  - repeat: requests
    as: i
    do:
      - {if: i == floor(requests / 3), then: {label: steady}}   # the first objects have grown old
      - scope: request
        do:
          - new: {class: Transaction, into: transaction}
          - new: {class: Connection, into: transaction.connection}
          - new: {class: Cursor, into: transaction.cursor}
          - new: {class: Row, shape: list, length: 10 + random(60), into: transaction.cursor.rows}
          - visit: transaction.cursor.rows
          - if: chance(0.25)
            then:
              - set: {transaction.cursor.transaction: transaction}
          - set: {open: transaction, transaction: null}
          - work: 20us
