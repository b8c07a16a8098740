// C++'s ways to allocate. A tag names the line that an object must be known by.
#include <cstdio>
#include <memory>
#include <new>
#include <vector>

enum { COUNT = 4096 };

struct alignas(128) Tile {
    long items[COUNT];
};

static __attribute__((noinline)) void sweep(volatile long *items, int passes)
{
    for (int pass = 0; pass < passes; pass++)
        for (int i = 0; i < COUNT; i++)
            items[i] = i;
}

struct Fields {
    long *x, *v, *f;
    // Named like a wrapper, and called from two lines, but these are arrays of its own.
    __attribute__((noinline)) void grow()
    {
        x = new long[COUNT];
        v = new long[COUNT]; /* field */
        f = new long[COUNT];
        sweep(x, 1);
        sweep(v, 30);
        sweep(f, 1);
    }
};

int main(int argc, char **)
{
    long *plain = new long[COUNT];                /* plain */
    long *quiet = new (std::nothrow) long[COUNT]; /* quiet */
    Tile *tile = new Tile;                        /* tile */
    std::vector<long> vector(COUNT);              /* vector */
    auto owned = std::make_unique<long[]>(COUNT); /* owned */
    long *arrays[] = {plain, quiet, tile->items, vector.data(), owned.get()};
    for (int i = 0; i < 5; i++)
        sweep(arrays[i], 10 * (i + 1));
    static Fields fields[2];
    fields[0].grow();
    fields[1].grow();
    try {
        sweep(new long[(1UL << 58) + argc], 1);
    } catch (const std::bad_alloc &) {
        std::puts("caught");
    }
    delete tile;
    delete[] quiet;
    delete[] plain;
}
