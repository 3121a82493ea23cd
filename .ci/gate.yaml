# gcsim's gate on its own collectors. After a change that is meant to move them:
#   go run ./cmd/gcsim check .ci/gate.yaml --baseline .ci/baseline.json --update --no-report
format: gcsim-study/1
workloads: [gcbench, server, animation]
collectors: [marksweep, copying, generational, refcount, markcompact, immix, concurrent, regional, serial, parallel, g1, go, lxr, shenandoah, zgc]
heap: 4x
set:
  gcbench.depth: 12
  server.requests: 3000
  server.startup: 1MiB
  animation.frames: 100
