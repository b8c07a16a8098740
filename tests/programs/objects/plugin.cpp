// A plug-in with an operator new of its own, which the C++ runtime must use too, as for a string.
#include <cstdio>
#include <cstdlib>
#include <new>
#include <string>

static int made, deleted;

void *operator new(std::size_t size)
{
    made++;
    return std::malloc(size);
}

void operator delete(void *block) noexcept
{
    deleted++;
    std::free(block);
}

void operator delete(void *block, std::size_t) noexcept
{
    operator delete(block);
}

extern "C" void run(const char *text)
{
    made = deleted = 0;
    double *volatile value = new double;
    delete value;
    std::string(text).append(100, ' ');
    std::printf("%d made, %d deleted\n", made, deleted);
}
