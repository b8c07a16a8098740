/* The instructions that have a ModRM byte and no effect on control or the stack. */
#include "choose.h"

#include "base/random.h"

/* What the reg field holds: a digit of the opcode, or a register of one of these classes. */
enum class { GENERAL = 8, BYTE, VECTOR, OPMASK, MEMORY /* for r/m: never a register */ };

enum {
    STORE = 1,
    NO_ACCESS = 2,
    ALIGNED = 4,
    LOCKED = 8,
    SIZED = 16,  /* 16, 32 or 64 bits */
    EITHER = 32, /* 32 or 64 bits */
    WIDE = 64,   /* W is set */
    THIRD = 128, /* vvvv is a register like r/m */
    BYTE_IMMEDIATE = 256,
    FULL_IMMEDIATE = 512,
    CONDITIONAL = 1024, /* a condition is added to the opcode */
    BROADCAST = 2048,
    SHORTEST = 4096,   /* the vector length is 0 */
    ARITHMETIC = 8192, /* any of add, or, adc, sbb, and, sub and xor */
};
enum { A = 1 << RAX, D = 1 << RDX };

static const struct form {
    enum family family;
    uint8_t prefix, map, opcode, reg, rm;
    uint8_t size; /* of a memory operand; 0 for the operation's width */
    uint16_t traits, overwrites;
} forms[] = {
    // clang-format off
    {INTEGER, 0,    0, 0x01, GENERAL, GENERAL, 0,  SIZED | STORE | ARITHMETIC, 0},
    {INTEGER, 0,    0, 0x03, GENERAL, GENERAL, 0,  SIZED | ARITHMETIC, 0},
    {INTEGER, 0,    0, 0x00, BYTE,    BYTE,    1,  STORE | ARITHMETIC, 0},
    {INTEGER, 0,    0, 0x02, BYTE,    BYTE,    1,  ARITHMETIC, 0},
    {INTEGER, 0,    0, 0x13, GENERAL, GENERAL, 0,  SIZED, 0},                          /* adc */
    {INTEGER, 0,    0, 0x39, GENERAL, GENERAL, 0,  SIZED, 0},                          /* cmp */
    {INTEGER, 0,    0, 0x85, GENERAL, GENERAL, 0,  SIZED, 0},                          /* test */
    {INTEGER, 0,    0, 0x81, 0,       GENERAL, 0,  SIZED | STORE | FULL_IMMEDIATE, 0}, /* add */
    {INTEGER, 0,    0, 0x83, 3,       GENERAL, 0,  SIZED | STORE | BYTE_IMMEDIATE, 0}, /* sbb */
    {INTEGER, 0,    0, 0x80, 7,       BYTE,    1,  BYTE_IMMEDIATE, 0},                 /* cmp */
    {INTEGER, 0,    0, 0x89, GENERAL, GENERAL, 0,  SIZED | STORE, 0},                  /* mov */
    {INTEGER, 0,    0, 0x8b, GENERAL, GENERAL, 0,  SIZED, 0},
    {INTEGER, 0,    0, 0x88, BYTE,    BYTE,    1,  STORE, 0},
    {INTEGER, 0,    0, 0xc7, 0,       GENERAL, 0,  SIZED | STORE | FULL_IMMEDIATE, 0},
    {INTEGER, 0,    0, 0x8d, GENERAL, MEMORY,  0,  SIZED | NO_ACCESS, 0},              /* lea */
    {INTEGER, 0,    0, 0x63, GENERAL, GENERAL, 4,  WIDE, 0},                           /* movsxd */
    {INTEGER, 0,    1, 0xb7, GENERAL, GENERAL, 2,  EITHER, 0},                         /* movzx */
    {INTEGER, 0,    0, 0x69, GENERAL, GENERAL, 0,  SIZED | FULL_IMMEDIATE, 0},         /* imul */
    {INTEGER, 0,    0, 0xf7, 4,       GENERAL, 0,  SIZED, A | D},                      /* mul */
    {INTEGER, 0,    0, 0xf7, 3,       GENERAL, 0,  SIZED | STORE, 0},                  /* neg */
    {INTEGER, 0,    0, 0xf7, 2,       GENERAL, 0,  SIZED | STORE, 0},                  /* not */
    {INTEGER, 0,    0, 0xff, 0,       GENERAL, 0,  SIZED | STORE, 0},                  /* inc */
    {INTEGER, 0,    0, 0xff, 1,       GENERAL, 0,  SIZED | STORE, 0},                  /* dec */
    {INTEGER, 0,    0, 0xd3, 4,       GENERAL, 0,  EITHER | STORE, 0},                 /* shl cl */
    {INTEGER, 0,    0, 0xd1, 2,       GENERAL, 0,  SIZED | STORE, 0},                  /* rcl */
    {INTEGER, 0,    0, 0xc1, 0,       GENERAL, 0,  SIZED | STORE | BYTE_IMMEDIATE, 0}, /* rol */
    {INTEGER, 0,    1, 0xa5, GENERAL, GENERAL, 0,  EITHER | STORE, 0},                 /* shld */
    {INTEGER, 0,    1, 0xba, 7,       GENERAL, 0,  SIZED | STORE | BYTE_IMMEDIATE, 0}, /* btc */
    {INTEGER, 0,    1, 0xbd, GENERAL, GENERAL, 0,  EITHER, 0},                         /* bsr */
    {INTEGER, 0,    1, 0x40, GENERAL, GENERAL, 0,  SIZED | CONDITIONAL, 0},            /* cmov */
    {INTEGER, 0,    1, 0x90, 0,       BYTE,    1,  STORE | CONDITIONAL, 0},            /* set */
    {INTEGER, 0,    1, 0x18, 1,       MEMORY,  0,  NO_ACCESS, 0},                      /* prefetch */
    {INTEGER, 0,    1, 0x1f, 0,       MEMORY,  0,  NO_ACCESS, 0},                      /* nop */
    {INTEGER, 0,    1, 0xae, 7,       MEMORY,  0,  NO_ACCESS, 0},                      /* clflush */
    {INTEGER, 0xf2, 2, 0xf1, GENERAL, GENERAL, 0,  EITHER, 0},                         /* crc32 */

    {ATOMIC,  0,    0, 0x01, GENERAL, MEMORY,  0,  SIZED | STORE | LOCKED | ARITHMETIC, 0},
    {ATOMIC,  0,    0, 0x87, GENERAL, MEMORY,  0,  SIZED | STORE | ALIGNED, 0},        /* xchg */
    {ATOMIC,  0,    1, 0xc1, GENERAL, MEMORY,  0,  SIZED | STORE | LOCKED, 0},         /* xadd */
    {ATOMIC,  0,    1, 0xb1, GENERAL, MEMORY,  0,  SIZED | STORE | LOCKED, A},         /* cmpxchg */
    {ATOMIC,  0,    1, 0xc7, 1,       MEMORY,  16, WIDE | STORE | LOCKED, A | D},

    {SSE,     0,    1, 0x10, VECTOR,  VECTOR,  16, 0, 0},                              /* movups */
    {SSE,     0,    1, 0x11, VECTOR,  VECTOR,  16, STORE, 0},
    {SSE,     0x66, 1, 0xe7, VECTOR,  MEMORY,  16, STORE | ALIGNED, 0},                /* movntdq */
    {SSE,     0xf2, 1, 0x58, VECTOR,  VECTOR,  8,  0, 0},                              /* addsd */
    {SSE,     0,    1, 0x59, VECTOR,  VECTOR,  16, ALIGNED, 0},                        /* mulps */
    {SSE,     0x66, 1, 0x2e, VECTOR,  VECTOR,  8,  0, 0},                              /* ucomisd */
    {SSE,     0xf2, 1, 0x2a, VECTOR,  GENERAL, 0,  EITHER, 0},                         /* cvtsi2sd */
    {SSE,     0x66, 1, 0x7e, VECTOR,  GENERAL, 0,  EITHER | STORE, 0},                 /* movd */
    {SSE,     0x66, 2, 0x00, VECTOR,  VECTOR,  16, ALIGNED, 0},                        /* pshufb */
    {SSE,     0x66, 3, 0x16, VECTOR,  GENERAL, 0,  EITHER | STORE | BYTE_IMMEDIATE, 0},/* pextrd */
    {SSE,     0x66, 3, 0x63, VECTOR,  VECTOR,  16, BYTE_IMMEDIATE, 1 << RCX},          /* pcmpistri */
    {SSE,     0,    1, 0xae, 3,       MEMORY,  4,  STORE, 0},                          /* stmxcsr */

    {AVX2,    0,    1, 0x10, VECTOR,  VECTOR,  0,  0, 0},                              /* vmovups */
    {AVX2,    0,    1, 0x11, VECTOR,  VECTOR,  0,  STORE, 0},
    {AVX2,    0x66, 1, 0xfe, VECTOR,  VECTOR,  0,  THIRD, 0},                          /* vpaddd */
    {AVX2,    0x66, 2, 0xb8, VECTOR,  VECTOR,  0,  THIRD | WIDE, 0},                   /* vfmadd */
    {AVX2,    0x66, 3, 0x02, VECTOR,  VECTOR,  0,  THIRD | BYTE_IMMEDIATE, 0},         /* vpblendd */
    {AVX2,    0x66, 2, 0x58, VECTOR,  VECTOR,  4,  0, 0},                              /* broadcast */
    {AVX2,    0x66, 2, 0x17, VECTOR,  VECTOR,  0,  0, 0},                              /* vptest */
    {AVX2,    0x66, 1, 0x2f, VECTOR,  VECTOR,  8,  SHORTEST, 0},                       /* vcomisd */
    {AVX2,    0x66, 2, 0x8e, VECTOR,  MEMORY,  0,  THIRD | STORE, 0},                  /* maskmov */
    {AVX2,    0,    2, 0xf2, GENERAL, GENERAL, 0,  EITHER | THIRD | SHORTEST, 0},      /* andn */
    {AVX2,    0xf2, 2, 0xf6, GENERAL, GENERAL, 0,  EITHER | THIRD | SHORTEST, 0},      /* mulx */
    {AVX2,    0xf2, 3, 0xf0, GENERAL, GENERAL, 0,  EITHER | BYTE_IMMEDIATE | SHORTEST, 0},

    {AVX512,  0,    1, 0x10, VECTOR,  VECTOR,  0,  0, 0},                              /* vmovups */
    {AVX512,  0,    1, 0x11, VECTOR,  VECTOR,  0,  STORE, 0},
    {AVX512,  0x66, 1, 0xd4, VECTOR,  VECTOR,  0,  THIRD | WIDE | BROADCAST, 0},       /* vpaddq */
    {AVX512,  0,    1, 0x59, VECTOR,  VECTOR,  0,  THIRD | BROADCAST, 0},              /* vmulps */
    {AVX512,  0x66, 3, 0x25, VECTOR,  VECTOR,  0,  THIRD | BROADCAST | BYTE_IMMEDIATE, 0},
    {AVX512,  0x66, 1, 0x66, OPMASK,  VECTOR,  0,  THIRD | BROADCAST, 0},              /* vpcmpgtd */
    {AVX512,  0xf2, 1, 0x58, VECTOR,  VECTOR,  8,  THIRD | WIDE | SHORTEST, 0},        /* vaddsd */

    {X87,     0,    0, 0xdc, 0,       MEMORY,  8,  0, 0},                              /* fadd */
    {X87,     0,    0, 0xd8, 1,       MEMORY,  4,  0, 0},                              /* fmul */
    {X87,     0,    0, 0xde, 4,       MEMORY,  2,  0, 0},                              /* fisub */
    {X87,     0,    0, 0xdd, 2,       MEMORY,  8,  STORE, 0},                          /* fst */
    {X87,     0,    0, 0xdb, 2,       MEMORY,  4,  STORE, 0},                          /* fist */
    {X87,     0,    0, 0xdd, 7,       MEMORY,  2,  STORE, 0},                          /* fnstsw */
    // clang-format on
};

bool cpu_runs(enum family family)
{
    if (family == AVX512)
        return __builtin_cpu_supports("avx512vl");
    return (family != AVX2 && family != GATHER) ||
           (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"));
}

static unsigned pick_of_class(unsigned class, enum encoding encoding)
{
    switch (class) {
    case GENERAL:
    case BYTE:
        return pick_register(0);
    case VECTOR:
        return below(encoding == EVEX ? 32 : 16);
    case OPMASK:
        return below(8);
    default:
        return class;
    }
}

/* Without a REX prefix, 4 to 7 name ah to bh. */
static void choose_bytes(const struct form *form, struct instruction *in)
{
    const struct operand *operand = in->operand;
    bool low_rm = operand ? (operand->base & 8) == 0 && (operand->index & 8) == 0 : in->rm < 4;
    in->rex = !low_rm || (form->reg == BYTE && in->reg >= 4);
    if (!in->rex && form->reg == BYTE)
        in->reg += 4 * below(2);
}

void emit_any_form(void)
{
    const struct form *form;
    do
        form = &forms[below(MT_LENGTH(forms))];
    while (!cpu_runs(form->family) || form->overwrites & reserved);
    unsigned traits = form->traits;
    struct instruction in = {.family = form->family,
                             .encoding = form->family == AVX512 ? EVEX
                                         : form->family == AVX2 ? VEX
                                                                : LEGACY,
                             .prefix = form->prefix,
                             .map = form->map,
                             .opcode = form->opcode,
                             .lock = traits & LOCKED};
    in.opcode += traits & CONDITIONAL ? below(16) : traits & ARITHMETIC ? 8 * below(7) : 0;
    in.wide = traits & WIDE || (traits & (SIZED | EITHER) && below(2));
    in.halved = traits & SIZED && !in.wide && !below(3);
    in.length = in.encoding == LEGACY || traits & SHORTEST ? 0 : below(in.encoding + 1);
    in.mask = in.encoding == EVEX ? below(8) : 0;
    in.longest = !below(4);
    in.reg = pick_of_class(form->reg, in.encoding);
    in.third =
        traits & THIRD ? pick_of_class(form->rm == GENERAL ? GENERAL : VECTOR, in.encoding) : 0;
    in.immediate_bytes = traits & BYTE_IMMEDIATE ? 1 : traits & FULL_IMMEDIATE ? 4 >> in.halved : 0;
    in.immediate = mt_random(&random_state);

    struct operand operand;
    if (form->rm == MEMORY || below(3)) {
        in.broadcast = traits & BROADCAST && below(2);
        unsigned size = form->size                                  ? form->size
                        : traits & (SIZED | EITHER) || in.broadcast ? 4U << in.wide >> in.halved
                                                                    : 16U << in.length;
        operand = prepare_operand(traits & NO_ACCESS ? 0 : size, traits & STORE,
                                  traits & (ALIGNED | LOCKED));
        in.operand = &operand;
    } else {
        in.rm = pick_of_class(form->rm, in.encoding);
    }
    if (form->rm == BYTE)
        choose_bytes(form, &in);
    emit(&in);
}
