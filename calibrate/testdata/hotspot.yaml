# The runs behind the cost profile icelake. Each heap is eden, two survivor
# spaces and the old generation, less the JVM's own objects.
format: gcsim-calibration/1
source: HotSpot Serial (OpenJDK 17, 2.8 GHz Ice Lake Xeon)
pauses: ../../../shared/data/hotspot/pauses.csv
duration: pause_ms_median
final: {kind: final}
join: {kind: [young_skipped, young_failed]}
# A full collection of the JVM's own objects and tables, which no trace has.
overhead: {full: 1ms, final: 1ms}
within: 2
runs:
  - name: bintrees A
    workload: bintrees
    where: {workload: bintrees, config: A}
    collector: generational:preset=serial:nursery=8192KiB:survivor=2048KiB:tenure=15
    heap: 49871224
  - name: bintrees B
    workload: bintrees
    where: {workload: bintrees, config: B}
    collector: generational:preset=serial:nursery=16384KiB:survivor=2048KiB:tenure=1
    heap: 66648440
  - name: bintrees C
    workload: bintrees
    where: {workload: bintrees, config: C}
    collector: generational:preset=serial:nursery=32768KiB:survivor=16384KiB:tenure=6
    heap: 133757304
  - name: bintrees E
    workload: bintrees
    where: {workload: bintrees, config: E}
    collector: generational:preset=serial:nursery=8960KiB:survivor=2240KiB:tenure=15
    heap: 49871224
  - name: gcbench A
    workload: gcbench
    where: {workload: gcbench, config: A}
    collector: generational:preset=serial:nursery=8192KiB:survivor=2048KiB:tenure=15
    heap: 49871224
  - name: gcbench B
    workload: gcbench
    where: {workload: gcbench, config: B}
    collector: generational:preset=serial:nursery=16384KiB:survivor=2048KiB:tenure=1
    heap: 66648440
  - name: gcbench C
    workload: gcbench
    where: {workload: gcbench, config: C}
    collector: generational:preset=serial:nursery=32768KiB:survivor=16384KiB:tenure=6
    heap: 133757304
  - name: gcbench E
    workload: gcbench
    where: {workload: gcbench, config: E}
    collector: generational:preset=serial:nursery=8960KiB:survivor=2240KiB:tenure=15
    heap: 49871224
  - name: table A
    workload: table
    where: {workload: table, config: A}
    collector: generational:preset=serial:nursery=8192KiB:survivor=2048KiB:tenure=15
    heap: 49871224
  - name: table B
    workload: table
    where: {workload: table, config: B}
    collector: generational:preset=serial:nursery=16384KiB:survivor=2048KiB:tenure=1
    heap: 66648440
  - name: table C
    workload: table
    where: {workload: table, config: C}
    collector: generational:preset=serial:nursery=32768KiB:survivor=16384KiB:tenure=6
    heap: 133757536
  - name: table E
    workload: table
    where: {workload: table, config: E}
    collector: generational:preset=serial:nursery=8960KiB:survivor=2240KiB:tenure=15
    heap: 49871224
  - name: queue A
    workload: queue
    where: {workload: queue, config: A}
    collector: generational:preset=serial:nursery=8192KiB:survivor=2048KiB:tenure=15
    heap: 49871224
  - name: queue B
    workload: queue
    where: {workload: queue, config: B}
    collector: generational:preset=serial:nursery=16384KiB:survivor=2048KiB:tenure=1
    heap: 66648672
  - name: queue C
    workload: queue
    where: {workload: queue, config: C}
    collector: generational:preset=serial:nursery=32768KiB:survivor=16384KiB:tenure=6
    heap: 133757304
  - name: queue E
    workload: queue
    where: {workload: queue, config: E}
    collector: generational:preset=serial:nursery=8960KiB:survivor=2240KiB:tenure=15
    heap: 49871224
