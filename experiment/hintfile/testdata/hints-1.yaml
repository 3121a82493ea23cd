format: gcsim-hints/1
hints:
  - {class: Config, add: tardy, why: lives until the end}
  - {site: cache, remove: [timely, tardy]}
  - {workload: other, remove: all}
  - {class: Config, site: boot, add: [Immortal]}
