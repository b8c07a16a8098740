#include "arch/x86_64/model/tlb.h"

#if defined(__x86_64__)
#include <cpuid.h>

/* AMD, leaf 0x80000006: bits 16 to 27 of EBX. From Zen 5 on, bit 14 of EAX in leaf 0x80000021 says
 * that they count in units of 32. On Intel CPUs the register is 0. */
static uint32_t amd_entries(void)
{
    unsigned eax, ebx, ecx, edx;
    uint32_t entries = __get_cpuid(0x80000006, &eax, &ebx, &ecx, &edx) ? ebx >> 16 & 0xfff : 0;
    return __get_cpuid(0x80000021, &eax, &ebx, &ecx, &edx) && eax >> 14 & 1 ? 32 * entries
                                                                            : entries;
}

/* Intel from Ice Lake on, leaf 0x18: one sub-leaf for each TLB. Some CPUs split their second level
 * into two of which both take 4 KiB pages, so the sizes of the highest level are added. */
static uint32_t intel_entries(void)
{
    enum { NONE = 0, INSTRUCTIONS = 2, STORES = 5, MOST_SUBLEAVES = 32 };
    unsigned last = 0, eax, ebx, ecx, edx;
    uint32_t entries = 0;
    for (unsigned sub = 0; sub <= last && __get_cpuid_count(0x18, sub, &eax, &ebx, &ecx, &edx);
         sub++) {
        unsigned type = edx & 0x1f, level = edx >> 5 & 7;
        last = sub ? last : MT_MIN(eax, (unsigned)MOST_SUBLEAVES);
        if (level >= 2 && type != NONE && type != INSTRUCTIONS && type != STORES && ebx & 1)
            entries += (ebx >> 16) * ecx;
    }
    return entries;
}

/* Older Intel CPUs, leaf 2: each byte names one cache or TLB. */
static uint32_t older_intel_entries(void)
{
    unsigned registers[4] = {0};
    uint32_t entries = 0;
    __get_cpuid(2, &registers[0], &registers[1], &registers[2], &registers[3]);
    for (size_t byte = 1; byte < sizeof registers; byte++) {
        uint8_t name =
            registers[byte / 4] >> 31 ? 0 : (uint8_t)(registers[byte / 4] >> byte % 4 * 8);
        entries = name == 0xc3 ? 1536 : name == 0xc1 ? 1024 : name == 0xca ? 512 : entries;
    }
    return entries;
}

uint32_t mt_tlb_entries(void)
{
    uint32_t entries = amd_entries();
    entries = entries ? entries : intel_entries();
    return entries ? entries : older_intel_entries();
}
#else
uint32_t mt_tlb_entries(void)
{
    return 0;
}
#endif
