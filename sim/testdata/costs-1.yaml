format: gcsim-costs/1
pause_threshold: 20 µs
costs:
  event: 0
  copied_bytes: 0.125ns
  barriers: 250ps
  pauses: {time: 1.5ms, basis: measured, source: "a stopwatch: mine"}
