#!/usr/bin/env bash
# The study of waits at the end of a job of 1,000 to 100,000 simulated ranks.
set -euo pipefail
make -s -C "$BUILD" obj/tests/bench/waits >/dev/null

echo "The critical path of the study of waits, and the messages that an instant's home holds."
printf '%8s %10s %13s\n' ranks time memory
for ranks in 1000 10000 100000; do
    "$BUILD/obj/tests/bench/waits" $ranks
done
