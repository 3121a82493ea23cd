caches: {l1: 48KiB, l2: 1280KiB, l3: 12MiB}
