format: gcsim-study/1
about: >-
  What short pauses buy a server whose requests queue: collectors that copy beside the program,
  against LXR and those that stop it, from a tight heap to a roomy one.
workloads: [server]
collectors: [parallel, g1, immix, shenandoah, zgc, lxr]
heap: [1.5x, 2x, 3x, 6x]
seeds: 3
plot: [scope.request.p99_ns, cpu_ns]
