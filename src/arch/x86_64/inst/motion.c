#include "arch/x86_64/inst/motion.h"

static bool is_number(struct mt_motion value)
{
    return value.exact && !value.origin;
}

struct mt_motion mt_motion_add(struct mt_motion a, struct mt_motion b)
{
    if (is_number(a) && !is_number(b))
        return mt_motion_add(b, a);
    if (b.pace == MT_STILL) {
        a.exact &= is_number(b);
        a.offset += b.offset;
        return a;
    }
    if (a.pace == MT_STILL)
        return mt_motion_add(b, (struct mt_motion){.offset = a.offset});
    if (a.pace == MT_ERRATIC || b.pace == MT_ERRATIC)
        return mt_motion_unknown(MT_ERRATIC);
    if (!a.step || !b.step)
        return mt_motion_unknown(MT_STEADY);
    uint64_t step = a.step + b.step;
    return (struct mt_motion){.pace = step ? MT_STEADY : MT_STILL, .step = step};
}

struct mt_motion mt_motion_multiply(struct mt_motion a, struct mt_motion b)
{
    if (b.pace != MT_STILL)
        return a.pace == MT_STILL ? mt_motion_multiply(b, a) : mt_motion_unknown(MT_ERRATIC);
    if (!is_number(b))
        return mt_motion_unknown(a.pace);
    if (b.offset == 1)
        return a;
    return (struct mt_motion){.pace = a.pace,
                              .step = a.step * b.offset,
                              .exact = is_number(a),
                              .offset = a.offset * b.offset};
}

struct mt_motion mt_motion_join(struct mt_motion a, struct mt_motion b)
{
    a.exact &= b.exact && a.origin == b.origin && a.offset == b.offset;
    if (a.origin != b.origin)
        a.origin = 0;
    if (a.pace != b.pace || a.step != b.step)
        a.step = 0;
    a.pace = MT_MAX(a.pace, b.pace);
    return a;
}

bool mt_motion_equal(struct mt_motion a, struct mt_motion b)
{
    return a.pace == b.pace && a.step == b.step && a.origin == b.origin && a.exact == b.exact &&
           a.offset == b.offset;
}
