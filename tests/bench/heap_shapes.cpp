// Usage: heap_shapes arrays|list|map|strings|mixed
// Heaps of different shapes, whose peaks heap.sh compares with heaptrack's.
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <random>
#include <string>
#include <vector>

static std::mt19937 generator(1);
static const void *volatile kept;

static void arrays()
{
    std::vector<std::vector<double>> levels;
    for (int level = 0; level < 40; level++)
        levels.emplace_back(1000 + generator() % 200000);
    kept = &levels;
}

static void list()
{
    std::list<long> nodes(1000000);
    kept = &nodes;
}

// Keys come and go at random, so the peak is one of many near ones.
static void map()
{
    std::map<unsigned, std::vector<char>> table;
    for (int step = 0; step < 600000; step++) {
        table[generator() % 200000].resize(generator() % 600);
        table.erase(generator() % 400000);
    }
}

// Nine in ten are garbage at once, and the others soon.
static void strings()
{
    std::deque<std::string> queue;
    for (int step = 0; step < 1500000; step++) {
        std::string text(20 + generator() % 400, 'x');
        kept = text.data();
        if (step % 10 == 0)
            queue.push_back(std::move(text));
        if (queue.size() > 100000)
            queue.pop_front();
    }
}

// Sizes from 16 bytes to 128 KiB, replaced as fast as the allocator can.
static void mixed()
{
    std::vector<std::vector<char>> pool(5000);
    for (int step = 0; step < 300000; step++) {
        std::vector<char> fresh;
        fresh.reserve((16 + generator() % 16) << generator() % 13);
        pool[generator() % pool.size()].swap(fresh);
    }
}

int main(int argc, char **argv)
{
    const std::map<std::string, void (*)()> shapes = {
        {"arrays", arrays}, {"list", list}, {"map", map}, {"strings", strings}, {"mixed", mixed}};
    shapes.at(argc == 2 ? argv[1] : "")();
}
