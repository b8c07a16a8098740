#include "arch/x86_64/inst/instruction.h"

#include "tools/cli/cli.h"

#ifdef HAVE_ZYDIS
#include <Zydis/Zydis.h>
#include <string.h>

/* Only where a call returns its results. The compiler reads no other register after a call unless
 * it knows that the callee keeps it. */
enum { RESULT_REGISTERS = 1 << 0 | 1 << 2 | 1 << 16 | 1 << 17 };

struct zydis_result {
    ZydisDecodedInstruction head;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode(const uint8_t *code, size_t size, struct zydis_result *decoded)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    return ZYAN_SUCCESS(
        ZydisDecoderDecodeFull(&decoder, code, size, &decoded->head, decoded->operands));
}

static int number_of(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return (int)(whole - ZYDIS_REGISTER_RAX);
    if (whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM15)
        return 16 + (int)(whole - ZYDIS_REGISTER_ZMM0);
    return MT_NO_REGISTER;
}

static struct mt_term number(int64_t value)
{
    return (struct mt_term){MT_TERM_NUMBER, value};
}

/* The low byte or two of a register wrap around too soon to count as a copy of it. */
static struct mt_term term_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return number(operand->imm.value.s);
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        bool is_lea = operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN;
        return (struct mt_term){is_lea ? MT_TERM_ADDRESS : MT_TERM_MEMORY, 0};
    }
    bool whole = operand->type == ZYDIS_OPERAND_TYPE_REGISTER && operand->size >= 32;
    int name = whole ? number_of(operand->reg.value) : MT_NO_REGISTER;
    return (struct mt_term){name == MT_NO_REGISTER ? MT_TERM_UNKNOWN : MT_TERM_REGISTER, name};
}

static void set_operation(struct mt_instruction *to, enum mt_operation operation,
                          struct mt_term left, struct mt_term right)
{
    if (to->target.kind == MT_TERM_UNKNOWN || left.kind == MT_TERM_UNKNOWN ||
        right.kind == MT_TERM_UNKNOWN)
        return;
    to->operation = operation;
    to->left = left;
    to->right = right;
}

static void read_operation(const struct zydis_result *from, struct mt_instruction *to)
{
    struct mt_term terms[3] = {0};
    for (size_t i = 0; i < MT_MIN(from->head.operand_count, MT_LENGTH(terms)); i++)
        terms[i] = term_of(&from->operands[i]);
    struct mt_term first = to->target = terms[0], second = terms[1];
    bool same =
        first.kind == MT_TERM_REGISTER && second.kind == first.kind && second.value == first.value;
    switch (from->head.mnemonic) {
    case ZYDIS_MNEMONIC_MOV:
    case ZYDIS_MNEMONIC_MOVSXD:
    case ZYDIS_MNEMONIC_CDQE:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_MOVQ:
    case ZYDIS_MNEMONIC_MOVD:
    case ZYDIS_MNEMONIC_VMOVQ:
    case ZYDIS_MNEMONIC_VMOVD:
        set_operation(to, MT_MOVE, second, number(0));
        break;
    case ZYDIS_MNEMONIC_XOR:
        if (same)
            set_operation(to, MT_MOVE, number(0), number(0));
        break;
    case ZYDIS_MNEMONIC_ADD:
        set_operation(to, MT_ADD, first, second);
        break;
    case ZYDIS_MNEMONIC_SUB:
        set_operation(to, MT_SUBTRACT, first, second);
        break;
    case ZYDIS_MNEMONIC_INC:
        set_operation(to, MT_ADD, first, number(1));
        break;
    case ZYDIS_MNEMONIC_DEC:
        set_operation(to, MT_ADD, first, number(-1));
        break;
    case ZYDIS_MNEMONIC_NEG:
        set_operation(to, MT_SUBTRACT, number(0), first);
        break;
    case ZYDIS_MNEMONIC_NOT:
        set_operation(to, MT_SUBTRACT, number(-1), first);
        break;
    case ZYDIS_MNEMONIC_SHL:
        if (second.kind == MT_TERM_NUMBER)
            set_operation(to, MT_MULTIPLY, first, number(UINT64_C(1) << (second.value & 63)));
        break;
    case ZYDIS_MNEMONIC_IMUL:
        if (from->head.operand_count_visible > 1)
            set_operation(to, MT_MULTIPLY, second,
                          from->head.operand_count_visible == 3 ? terms[2] : first);
        break;
    default:
        if (from->head.meta.category == ZYDIS_CATEGORY_CMOV)
            set_operation(to, MT_CHOOSE, first, second);
    }
}

static void read_register(const ZydisDecodedOperand *operand, struct mt_instruction *to)
{
    int name = number_of(operand->reg.value);
    bool is_read = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    if (name == MT_NO_REGISTER) {
        to->opaque |= is_read;
        return;
    }
    if (is_read)
        to->reads |= UINT32_C(1) << name;
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE && name != MT_RSP)
        to->writes |= UINT32_C(1) << name;
}

static void read_memory(const struct zydis_result *from, const ZydisDecodedOperand *operand,
                        struct mt_instruction *to)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    uint64_t next = memory->base == ZYDIS_REGISTER_RIP ? to->access.offset + from->head.length : 0;
    to->address = (struct mt_address_form){number_of(memory->base), number_of(memory->index),
                                           MT_MAX(memory->scale, 1), next + memory->disp.value};
    ZydisInstructionCategory category = from->head.meta.category;
    if (memory->type == ZYDIS_MEMOP_TYPE_AGEN || category == ZYDIS_CATEGORY_PREFETCH)
        return;
    struct mt_operand *access = &to->access;
    access->load = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ;
    access->store = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    access->displacement = (int32_t)memory->disp.value;
    access->scale = (uint8_t)to->address.scale;
    if (memory->type == ZYDIS_MEMOP_TYPE_VSIB) {
        access->pattern = MT_PATTERN_INDIRECT;
    } else if (category == ZYDIS_CATEGORY_STRINGOP) {
        access->pattern = MT_PATTERN_STRIDED;
        access->stride = operand->size / 8;
    } else if (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN) {
        /* What is pushed lies below every variable of the frame. */
        to->address.displacement = -8;
        to->opaque = true;
    }
}

static void read_transfer(const struct zydis_result *from, struct mt_instruction *to)
{
    const ZydisDecodedOperand *first = &from->operands[0];
    ZydisInstructionCategory category = from->head.meta.category;
    ZydisMnemonic mnemonic = from->head.mnemonic;
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) {
        bool direct = from->head.operand_count && first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
        to->transfer = !direct                              ? MT_JUMP_INDIRECT
                       : category == ZYDIS_CATEGORY_COND_BR ? MT_BRANCH
                                                            : MT_JUMP;
        if (direct)
            to->destination = to->access.offset + from->head.length + first->imm.value.u;
    } else if (category == ZYDIS_CATEGORY_RET || mnemonic == ZYDIS_MNEMONIC_UD2 ||
               mnemonic == ZYDIS_MNEMONIC_HLT) {
        to->transfer = MT_STOP;
    } else if (category == ZYDIS_CATEGORY_CALL || category == ZYDIS_CATEGORY_SYSCALL) {
        to->writes |= RESULT_REGISTERS;
        to->opaque = true;
    }
}

static void read_traffic(const struct zydis_result *from, const ZydisDecodedOperand *operand,
                         struct mt_work *work)
{
    unsigned size = operand->size / 8, elements = 1;
    work->prefetches |= from->head.meta.category == ZYDIS_CATEGORY_PREFETCH;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN || work->prefetches)
        return;
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB) /* odd opcodes take indices of 8 bytes */
        elements = from->head.avx.vector_length / 8 / MT_MAX(from->head.opcode & 1 ? 8U : 4U, size);
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) {
        work->loads += elements;
        work->loaded += elements * size;
    }
    if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) {
        work->stores += elements;
        work->stored += elements * size;
    }
}

/* Whether it is the xor or the difference of a register and itself. */
static bool clears(const struct zydis_result *from, const char *mnemonic)
{
    size_t count = from->head.operand_count_visible;
    if (count < 2 || (!strstr(mnemonic, "xor") && strcmp(mnemonic, "sub") != 0))
        return false;
    const ZydisDecodedOperand *last = &from->operands[count - 1];
    return last[0].type == ZYDIS_OPERAND_TYPE_REGISTER && last[-1].type == last[0].type &&
           last[-1].reg.value == last[0].reg.value;
}

/* The digits of vfmadd132, 213 and 231 name the operands: two factors, and last the addend. */
static int addend_of(const struct zydis_result *from, const char *mnemonic)
{
    const char *digits = strpbrk(mnemonic, "123");
    size_t operand = digits ? (size_t)(digits[2] - '1') : from->head.operand_count_visible - 1U;
    operand += operand && from->head.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX; /* its mask */
    return operand < from->head.operand_count &&
                   from->operands[operand].type == ZYDIS_OPERAND_TYPE_REGISTER
               ? number_of(from->operands[operand].reg.value)
               : MT_NO_REGISTER;
}

static void read_work(const struct zydis_result *from, struct mt_instruction *to)
{
    const char *mnemonic = ZydisMnemonicGetString(from->head.mnemonic);
    struct mt_work *work = &to->work;
    unsigned vector_bits = 0;
    for (size_t i = 0; i < from->head.operand_count; i++) {
        const ZydisDecodedOperand *operand = &from->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
            read_traffic(from, operand, work);
        ZydisRegisterClass class = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                       ? ZydisRegisterGetClass(operand->reg.value)
                                       : ZYDIS_REGCLASS_INVALID;
        if (class >= ZYDIS_REGCLASS_XMM && class <= ZYDIS_REGCLASS_ZMM)
            vector_bits = MT_MAX(vector_bits, 128U << (class - ZYDIS_REGCLASS_XMM));
    }
    mt_name_work(work, mnemonic, vector_bits);
    if (clears(from, mnemonic))
        work->kind = MT_WORK_CLEAR;
    const ZydisAccessedFlags *flags = from->head.cpu_flags;
    work->reads_flags = flags && flags->tested;
    work->writes_flags = flags && (flags->modified || flags->set_0 || flags->undefined);
    to->addend = work->kind == MT_WORK_FUSED ? addend_of(from, mnemonic) : MT_NO_REGISTER;
}

static struct mt_instruction reduce(const struct zydis_result *from, uint64_t offset)
{
    struct mt_instruction to = {.access = {.offset = offset, .pattern = MT_PATTERNS},
                                .address = {MT_NO_REGISTER, MT_NO_REGISTER, 1, 0}};
    for (size_t i = 0; i < from->head.operand_count; i++) {
        const ZydisDecodedOperand *operand = &from->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
            read_register(operand, &to);
        else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !mt_accesses_memory(&to))
            read_memory(from, operand, &to);
    }
    read_operation(from, &to);
    read_transfer(from, &to);
    read_work(from, &to);
    return to;
}

static bool is_padding(const struct zydis_result *decoded)
{
    return decoded->head.mnemonic == ZYDIS_MNEMONIC_NOP ||
           decoded->head.mnemonic == ZYDIS_MNEMONIC_INT3;
}

struct mt_instruction *mt_decode_function(const uint8_t *code, size_t size, uint64_t offset,
                                          size_t *count)
{
    struct mt_instruction *instructions = NULL;
    *count = 0;
    for (size_t at = 0; at < size;) {
        struct zydis_result decoded;
        bool valid = decode(code + at, size - at, &decoded);
        if (valid && !is_padding(&decoded)) {
            if ((*count & (*count - 1)) == 0)
                instructions = mt_reallocate(instructions, 2 * *count, sizeof *instructions);
            instructions[(*count)++] = reduce(&decoded, offset + at);
        }
        at += valid ? decoded.head.length : 1;
    }
    return instructions;
}

const char *mt_mnemonic(const uint8_t *code, size_t size)
{
    struct zydis_result decoded;
    return decode(code, size, &decoded) ? ZydisMnemonicGetString(decoded.head.mnemonic) : NULL;
}

#else

struct mt_instruction *mt_decode_function(const uint8_t *code, size_t size, uint64_t offset,
                                          size_t *count)
{
    (void)code, (void)size, (void)offset;
    *count = 0;
    return NULL;
}

const char *mt_mnemonic(const uint8_t *code, size_t size)
{
    (void)code, (void)size;
    return NULL;
}

#endif
