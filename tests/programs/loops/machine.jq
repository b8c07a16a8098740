# From a job's JSON report to a machine file for its CPU and caches, with made-up speeds. Tests use
# it so that what they find does not depend on how fast, or how busy, their own machine is. The
# ceilings are far above any real machine's, but for the memory's bandwidth if $memory is low.
def rates: {fused_per_s: 6e10, plain_per_s: 6e10, divisions_per_s: 8e9, loads_per_s: 6e10, stores_per_s: 3e10};
def level($bytes; $latency_s; $rate): {
    bytes: $bytes, usable_bytes: $bytes, latency_s: $latency_s, random_s: ($latency_s / 8),
    read_bytes_per_s: $rate, update_bytes_per_s: $rate,
    all_cores_read_bytes_per_s: (64 * $rate), all_cores_update_bytes_per_s: (64 * $rate)};
{
    memtrace_machine: 1, processor: .work.processor, busy: false, cpus: 64, measured: 0,
    cycle_s: 3e-11, instructions_per_s: 1.2e11, add_s: 1e-10, multiply_s: 1e-10, divide_s: 4e-10,
    tlb_miss_s: 1e-9, all_cores_flops_per_s: 1e14,
    widths: [rates, rates, rates],
    levels: ([.caches[] | level(.bytes; 1e-10 * pow(4; .level); 1e12 / pow(2; .level))] +
             [level(0; 2e-8; $memory)])
}
