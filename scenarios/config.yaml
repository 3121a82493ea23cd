about: >-
  A long-lived configuration that does not need much checking, and is reloaded now and then.
  Tardy objects are still collected in the end: compare with --ignore-hints tardy.
params:
  reloads: {default: 3, help: How many times the configuration is loaded.}
  traffic: {default: 64MiB, help: The bytes of messages between reloads.}
classes:
  Configuration: {fields: [settings]}
  Setting: {size: 48, slots: 2}
  Message: {size: {lognormal: {median: 192B, sigma: 0.7}}, slots: 1}
variables:
  configuration: {hints: [tardy]}
program:
  - repeat: reloads
    do:
      - new: {class: Configuration, into: configuration}
      - scope: load
        pragmas: [tardy]
        do:
          - new: {class: Setting, shape: tree, depth: 15, build: down, into: configuration.settings}
      - visit: configuration.settings
      - churn: {class: Message, total: traffic, mutation: 0.1}
