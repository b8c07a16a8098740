/* Writes a sample as load sampling hardware would give it, and prints Mitos' words for it. */
#include <Mitos.h>
#include <linux/perf_event.h>

int main(int argc, char **argv)
{
    static double field[6][5];
    size_t dimensions[] = {5, 6};
    mitos_output output;
    perf_event_sample sample = {.ip = (uintptr_t)main,
                                .addr = (uintptr_t)&field[4][3],
                                .weight = 321,
                                .data_src = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) |
                                            PERF_MEM_S(LVL, REM_RAM1)};
    Mitos_add_symbol("field", field, sizeof(double), dimensions, 2);
    if (argc < 1 || Mitos_create_output(&output) != 0 || Mitos_write_sample(&sample, &output) != 0)
        return 1;
    printf("%s, %s\n", Mitos_data_source(&sample), Mitos_hit_type(&sample));
    return Mitos_post_process(argv[0], &output);
}
