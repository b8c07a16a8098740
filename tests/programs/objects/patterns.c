/* Loops whose accesses have known classes. A comment names the class, and the stride in bytes,
 * of the access on its line. */
#include <stdio.h>
#include <stdlib.h>

#define KERNEL __attribute__((noinline, noclone))
enum { SIDE = 64, COUNT = SIDE * SIDE };

struct node {
    struct node *next;
};
struct cursor {
    volatile long *items;
    volatile long at;
};
volatile long total;

KERNEL void forward(volatile long *items, int count)
{
    for (int i = 0; i < count; i++)
        items[i] = 1; /* strided 8 */
}

KERNEL void backward(volatile long *items, int count)
{
    for (int i = count - 1; i >= 0; i -= 3)
        items[i] = 2; /* strided -24 */
}

KERNEL void column(volatile long (*rows)[SIDE], int count)
{
    for (int j = 0; j < count; j++)
        for (int i = 0; i < count; i++)
            rows[i][j] = 3; /* strided 512 */
}

KERNEL void leading_dimension(volatile long *items, long count, long width)
{
    for (long i = 0; i < count; i++)
        items[i * width] = 4; /* strided ? */
}

KERNEL void outer_only(volatile long *items, int count)
{
    for (int i = 0; i < count; i++)
        for (int k = 0; k < count; k++)
            items[i] = k; /* strided 8 */
}

KERNEL void across_calls(volatile long *items, int count)
{
    for (int i = 0; i < count; i++) {
        srand(i);
        items[i] = 5; /* strided 8 */
    }
}

KERNEL void fixed_places(struct cursor *cursor, int count)
{
    for (int i = 0; i < count; i++) {
        total = i;      /* constant - */
        cursor->at = i; /* constant - */
    }
}

KERNEL void scatter(volatile long *items, const int *picks, int count)
{
    for (int i = 0; i < count; i++)
        items[picks[i]] = 6; /* indirect - */
}

KERNEL void sparse_rows(volatile long *items, const int *starts, int count)
{
    for (int row = 0; row < count; row++)
        for (int k = starts[row]; k < starts[row + 1]; k++)
            items[k] = 7; /* strided 8 */
}

KERNEL void hashed(volatile long *items, int count)
{
    unsigned long state = 1;
    for (int i = 0; i < count; i++) {
        state = state * 6364136223846793005UL + 1;
        items[state >> 52] = 8; /* indirect - */
    }
}

KERNEL void chase(struct node *volatile *node)
{
    while (node)
        node = (struct node *volatile *)*node; /* indirect - */
}

KERNEL void cases(volatile long *items, const int *picks, int count)
{
    for (int i = 0; i < count; i++)
        switch (picks[i] % 6) {
        case 0:
            items[i] = 9; /* strided 8 */
            break;
        case 1:
            total += 3;
            break;
        case 2:
            total *= 5;
            break;
        case 3:
            total ^= 7;
            break;
        case 4:
            total -= 11;
            break;
        default:
            break;
        }
}

/* Its code cannot show that the indices are in order; a trace does. */
KERNEL void sorted_picks(volatile long *items, const int *picks, int count)
{
    for (int i = 0; i < count; i++)
        items[picks[i]] = 10; /* indirect - */
}

int main(void)
{
    static int picks[COUNT], order[COUNT];
    static struct node nodes[COUNT];
    volatile long *items = calloc(COUNT, sizeof(long));
    for (int i = 0; i < COUNT; i++) {
        picks[i] = rand() % COUNT;
        order[i] = i;
    }
    /* A generator of full period visits every node once. */
    for (int at = 0, next; (next = (at * 141 + 1) % COUNT); at = next)
        nodes[at].next = &nodes[next];
    forward(items, COUNT);
    backward(items, COUNT);
    column((volatile long(*)[SIDE])items, SIDE);
    leading_dimension(items, SIDE, SIDE);
    outer_only(items, SIDE);
    across_calls(items, 20);
    fixed_places(&(struct cursor){items, 0}, SIDE);
    scatter(items, picks, COUNT);
    sparse_rows(items, order, SIDE);
    hashed(items, COUNT);
    chase(&nodes[0].next);
    cases(items, picks, COUNT);
    sorted_picks(items, order, COUNT);
    printf("%ld\n", items[1]);
    free((void *)items);
    return 0;
}
