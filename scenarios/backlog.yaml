about: >-
  Streams with finalizers, each of which holds a list of buffers. A dead stream and its buffers survive the collection that
  finds them, so they are copied or promoted and wait for another. Compare with --set queued=false.
from: warm
params:
  streams: {default: 20_000, help: How many streams are opened.}
  queued: {default: true, help: Whether a dead stream waits in a queue for its finalizer.}
classes:
  QueuedStream: {size: 64, fields: [buffers], finalizer: 2us, finalization: queued}
  Stream: {size: 64, fields: [buffers], finalizer: 2us}
  Buffer: {size: 512, slots: 1}
  Line: {size: 256, slots: 1}
  Index: {size: 64, slots: 2}
collections:
  open: {capacity: 16}
program:
  - new: {class: Index, shape: tree, depth: 14, into: index}
  - label: warm
  - repeat: streams
    do:
      - scope: read
        do:
          - if: queued
            then: {new: {class: QueuedStream, into: stream}}
            else: {new: {class: Stream, into: stream}}
          - new: {class: Buffer, shape: list, length: 1 + random(4), into: stream.buffers}
          - set: {open: stream}
          - visit: stream.buffers
          - new: {class: Line, shape: list, length: 12}
          - work: 10us
