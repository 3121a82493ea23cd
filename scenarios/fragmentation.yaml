about: >-
  Each phase keeps a few small objects of many, and the next asks for larger ones. The survivors
  pin their blocks, so collectors that do not move objects need a much larger heap than those that do.
params:
  phases: {default: 3, help: How many sizes of small object there are.}
  batch: {default: 4MiB, help: The bytes that each phase allocates and holds at once.}
  keep: {default: 32, help: One object in this many survives its phase.}
classes:
  Piece: {slots: 1}
program:
  - repeat: phases
    as: phase
    do:
      - let: {size: 32 * 2 ^ phase}
      - repeat: batch / size
        as: i
        do:
          - if: i % keep == 0
            then:
              - new: {class: Piece, size: size, into: piece, site: survivor}
              - set: {piece.0: survivors, survivors: piece}
            else:
              - new: {class: Piece, size: size, into: piece, site: filler}
              - set: {piece.0: fillers, fillers: piece}
      - drop: [piece, fillers]
  - label: fragmented
  - repeat: batch / 2 / 64KiB
    do:
      - new: {class: Piece, size: 64KiB, into: piece, site: large}
      - set: {piece.0: large, large: piece}
