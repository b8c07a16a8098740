/* Names two arrays and sweeps them twice. With an argument it also drives Mitos' sampler, prints
 * what the handler saw, and writes Mitos' folder. */
#include <Mitos.h>

enum { X = 16, Y = 8, Z = 4, CELLS = X * Y * Z };

static volatile long grid[Z][Y][X];
static volatile int odd[CELLS];
static long samples, in_grid, misplaced;

static void sweep(void)
{
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < CELLS; i++) {
            grid[i / X / Y][i / X % Y][i % X] = i; /* grid */
            odd[i] = i;
        }
}

static void handle(perf_event_sample *sample, void *output)
{
    Mitos_resolve_symbol(sample);
    samples++;
    if (strcmp(sample->data_symbol, "grid") == 0) {
        in_grid++;
        misplaced +=
            sample->addr !=
            (uintptr_t)&grid[Mitos_z_index(sample)][Mitos_y_index(sample)][Mitos_x_index(sample)];
    }
    if (Mitos_write_sample(sample, (mitos_output *)output) != 0)
        abort();
}

static void end(void *label)
{
    printf("%s: %ld samples, %ld in grid, %ld misplaced\n", (const char *)label, samples, in_grid,
           misplaced);
}

int main(int argc, char **argv)
{
    size_t dimensions[] = {X, Y, Z}, length = CELLS;
    Mitos_add_symbol("grid", (void *)grid, sizeof(long), dimensions, 3);
    Mitos_add_symbol("=odd, \"name\"", (void *)odd, sizeof(int), &length, 1);
    if (argc < 2) {
        sweep();
        Mitos_add_symbol("nothing", (void *)odd, 1, NULL, 2);
        return 0;
    }
    mitos_output output;
    if (Mitos_create_output(&output) != 0 || Mitos_pre_process(&output) != 0)
        return 1;
    Mitos_set_sample_mode(SMPL_MEMORY);
    Mitos_set_sample_period(strtoul(argv[1], NULL, 10));
    Mitos_set_sample_threshold(10);
    Mitos_set_handler_fn(handle, &output);
    Mitos_set_end_fn(end, argv[1]);
    Mitos_prepare(0);
    sweep();
    Mitos_begin_sampler();
    sweep();
    Mitos_remove_symbol("grid");
    sweep();
    Mitos_end_sampler();
    return Mitos_post_process(argv[0], &output);
}
