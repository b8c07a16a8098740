/* The mnemonics are regular enough to be read: an optional v, a stem, and for floating point a
 * letter for packed or scalar and one for the precision. So new widths need no new rows. */
#include "arch/x86_64/inst/work.h"

#include <string.h>

struct stem {
    const char *text;
    enum mt_work_kind kind;
};

static const struct stem *find_stem(const char *name, const struct stem *stems)
{
    while (stems->text && strncmp(name, stems->text, strlen(stems->text)) != 0)
        stems++;
    return stems->text ? stems : NULL;
}

static bool name_vector_arithmetic(struct mt_work *work, const char *name, unsigned vector_bits)
{
    static const struct stem stems[] = {{"add", MT_WORK_ADD},        {"sub", MT_WORK_ADD},
                                        {"hadd", MT_WORK_ADD},       {"hsub", MT_WORK_ADD},
                                        {"mul", MT_WORK_MULTIPLY},   {"rcp", MT_WORK_MULTIPLY},
                                        {"rsqrt", MT_WORK_MULTIPLY}, {"fmadd", MT_WORK_FUSED},
                                        {"fmsub", MT_WORK_FUSED},    {"fnm", MT_WORK_FUSED},
                                        {"dp", MT_WORK_FUSED},       {"div", MT_WORK_DIVIDE},
                                        {"sqrt", MT_WORK_DIVIDE},    {0}};
    static const char precisions[] = {[MT_HALF] = 'h', [MT_SINGLE] = 's', [MT_DOUBLE] = 'd', '\0'};
    const struct stem *stem = find_stem(name, stems);
    if (!stem)
        return false;
    const char *suffix = name + strlen(name) - 2, *precision = strchr(precisions, suffix[1]);
    if (!precision || (suffix[0] != 'p' && suffix[0] != 's'))
        return false;
    work->kind = stem->kind;
    work->precision = (uint8_t)(precision - precisions);
    unsigned element_bits = 16U << work->precision;
    work->bits = (uint16_t)(suffix[0] == 'p' ? vector_bits : element_bits);
    work->flops = (uint8_t)(work->bits / element_bits * (stem->kind == MT_WORK_FUSED ? 2 : 1));
    return true;
}

static bool name_x87_arithmetic(struct mt_work *work, const char *name)
{
    static const struct stem stems[] = {{"add", MT_WORK_ADD},      {"sub", MT_WORK_ADD},
                                        {"mul", MT_WORK_MULTIPLY}, {"div", MT_WORK_DIVIDE},
                                        {"sqrt", MT_WORK_DIVIDE},  {0}};
    const struct stem *stem = name[0] == 'f' ? find_stem(name + 1 + (name[1] == 'i'), stems) : NULL;
    if (stem) {
        work->kind = stem->kind;
        work->precision = MT_EXTENDED;
        work->flops = 1;
        work->bits = 80;
    }
    return stem;
}

void mt_name_work(struct mt_work *work, const char *mnemonic, unsigned vector_bits)
{
    static const struct stem others[] = {{"mov", MT_WORK_COPY},
                                         {"call", MT_WORK_CALL},
                                         {"syscall", MT_WORK_CALL},
                                         {"imul", MT_WORK_INTEGER_MULTIPLY},
                                         {"mul", MT_WORK_INTEGER_MULTIPLY},
                                         {"pmul", MT_WORK_INTEGER_MULTIPLY},
                                         {"div", MT_WORK_INTEGER_DIVIDE},
                                         {"idiv", MT_WORK_INTEGER_DIVIDE},
                                         {"cvt", MT_WORK_CONVERT},
                                         {"round", MT_WORK_CONVERT},
                                         {0}};
    const char *name = mnemonic + (vector_bits && mnemonic[0] == 'v');
    if (vector_bits ? name_vector_arithmetic(work, name, vector_bits)
                    : name_x87_arithmetic(work, name))
        return;
    const struct stem *stem = find_stem(name, others);
    work->adds_integers = strncmp(name, "padd", 4) == 0;
    work->kind = stem ? stem->kind : MT_WORK_SIMPLE;
}
