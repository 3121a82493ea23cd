about: >-
  File handles held by cycles. With the timely hint each closes as its reader is dropped, and nothing
  stalls; with --ignore-hints timely they run out again and again, under reference counting too.
from: steady
params:
  files: {default: 5000, help: How many files are read.}
  limit: {default: 64, help: How many may be open at once.}
resources:
  descriptor: limit
roles:
  Closeable: {hints: [timely]}
classes:
  File: {size: 48, does: [Closeable], holds: descriptor, finalizer: 3us}
  Reader: {size: 64, fields: [file, parser]}
  Parser: {size: 64, fields: [reader, lines]}
  Line: {size: 80, slots: 1}
  Word: {size: 40, slots: 2}
subs:
  read:
    do:
      - new: {class: Reader, into: reader}
      - new: {class: File, into: reader.file}
      - new: {class: Parser, into: reader.parser}
      - set: {reader.parser.reader: reader}
      - new: {class: Line, shape: list, length: 10 + random(40), into: reader.parser.lines}
      - visit: reader.parser.lines
      - work: 30us
program:
  - new: {class: Word, shape: tree, depth: 14, into: dictionary}
  - {if: files < 1, then: {label: steady}}
  - repeat: files
    as: i
    do:
      - {if: i == floor(files / 3), then: {label: steady}}   # the first objects have grown old
      - {scope: file, do: {call: read}}
