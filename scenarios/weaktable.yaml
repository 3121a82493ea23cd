about: >-
  A weak-keyed table of notes on objects. Each note refers to its own key, and still dies with it, as the entry
  is an ephemeron. Some keys are held only by the note before, so a collector must iterate to find what is alive.
from: warm
params:
  keys: {default: 10_000, help: How many keys the program holds at once.}
  updates: {default: 60_000, help: How many of them are replaced.}
  chain: {default: 8, help: "The longest run of keys that only notes hold."}
classes:
  Key: {size: 48}
  Note: {size: 96, fields: [key, next, text]}
  Text: {size: 256}
  Entry: {size: 40, fields: [key, note, next], ephemeron: {key: note}}
collections:
  held: {capacity: keys, replace: random}
  table: {capacity: 2 * keys}
subs:
  annotate:
    args: {key: object}
    do:
      - let: {bucket: random(2 * keys)}
      - while: table.(bucket) and not table.(bucket).key   # entries whose key has died leave the bucket
        do: {set: {table.(bucket): table.(bucket).next}}
      - set: {entry: table.(bucket)}
      - while: entry and entry.next
        do:
          - if: entry.next.key
            then: {set: {entry: entry.next}}
            else: {set: {entry.next: entry.next.next}}
      - new: {class: Entry, into: entry}
      - set: {entry.key: key, entry.next: table.(bucket), table.(bucket): entry}
      - new: {class: Note, into: note}
      - new: {class: Text, into: note.text}
      - set: {note.key: key, entry.note: note}
      - return: note
  replace:
    do:
      - new: {class: Key, into: key}
      - set: {held: key}
      - {call: annotate, with: {key: key}, into: note}
      - repeat: "chance(0.05) ? random(chain + 1) : 0"
        do:
          - new: {class: Key, into: note.next}
          - {call: annotate, with: {key: note.next}, into: note}
      - touch: note.text
      - new: {class: Text, size: 1KiB, site: scratch}
      - work: 1us
program:
  - {repeat: keys, do: {call: replace}}
  - label: warm
  - {repeat: updates, do: {call: replace}}
