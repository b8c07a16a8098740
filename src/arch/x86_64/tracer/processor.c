#include "arch/x86_64/tracer/processor.h"

#include "base/format.h"

#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>

/* The leaves and fields are those of the CPUID instruction in Intel's and AMD's manuals. */
static void read_name(char *name, size_t size)
{
    unsigned words[13] = {0}, signature = 0, unused;
    for (size_t part = 0; part < 3; part++) {
        unsigned *to = &words[4 * part];
        __get_cpuid(0x80000002 + (unsigned)part, &to[0], &to[1], &to[2], &to[3]);
    }
    char *brand = (char *)words + strspn((char *)words, " ");
    for (size_t length = strlen(brand); length && brand[length - 1] == ' ';)
        brand[--length] = '\0';
    /* A hypervisor may give one brand to several generations, which the numbers tell apart. */
    __get_cpuid(1, &signature, &unused, &unused, &unused);
    unsigned family = (signature >> 8 & 15) + (signature >> 20 & 255);
    unsigned model = (signature >> 4 & 15) | (signature >> 16 & 15) << 4;
    mt_format(name, size, "%s (family %u, model %u)", brand, family, model);
}

struct mt_processor mt_processor_here(void)
{
    struct mt_processor processor = {.vector_bits = __builtin_cpu_supports("avx512f") ? 512
                                                    : __builtin_cpu_supports("avx")   ? 256
                                                                                      : 128,
                                     .has_fma = __builtin_cpu_supports("fma")};
    read_name(processor.name, sizeof processor.name);
    return processor;
}

#else

struct mt_processor mt_processor_here(void)
{
    return (struct mt_processor){0};
}

#endif
