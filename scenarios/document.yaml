about: >-
  An editor's document, in which each paragraph is the keystone of its words. Edits replace words and
  whole paragraphs, and an undo list keeps the old ones for a while. Compare with --ignore-hints keystone.
from: steady
params:
  paragraphs: {default: 2500, help: The length of the document.}
  edits: {default: 30_000, help: How many edits are made.}
classes:
  Paragraph: {hints: [keystone]}
  Word: {size: 32}
  Undo: {size: 48, fields: [paragraph]}
  Glyphs: {size: 320, slots: 1}
collections:
  document: {capacity: paragraphs}
  history: {capacity: 200}
subs:
  write:
    do:
      - new: {class: Paragraph, slots: 20 + random(60), into: paragraph}
      - {repeat: len(paragraph), as: i, do: {new: {class: Word, into: paragraph.(i)}}}
      - return: paragraph
program:
  - {repeat: paragraphs, do: {call: write, into: document}}
  - label: opened
  - {if: edits < 1, then: {label: steady}}
  - repeat: edits
    as: i
    do:
      - {if: i == floor(edits / 4), then: {label: steady}}   # the first objects have grown old
      - scope: edit
        do:
          - let: {at: random(paragraphs)}
          - choose:
              - weight: 9
                do: {new: {class: Word, into: pick(document.(at))}}
              - weight: 1
                do:
                  - new: {class: Undo, into: undo}
                  - set: {undo.paragraph: document.(at), history: undo}
                  - {call: write, into: document.(at)}
          - new: {class: Glyphs, shape: list, length: 12, into: layout}
          - visit: document.(at)
          - visit: layout
          - work: 10us
