#include "arch/x86_64/tracer/decode.h"

#include <Zydis/Zydis.h>

struct zydis_result {
    ZydisDecodedInstruction whole;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static uint8_t general_register(ZydisRegister name)
{
    ZydisRegister widest = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return widest >= ZYDIS_REGISTER_RAX && widest <= ZYDIS_REGISTER_R15
               ? (uint8_t)(widest - ZYDIS_REGISTER_RAX)
               : MT_NO_REGISTER;
}

static bool is_unsafe(const ZydisDecodedInstruction *whole)
{
    switch (whole->mnemonic) {
    case ZYDIS_MNEMONIC_POPF: /* may start single-stepping */
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_ENTER: /* these three have operands that we do not follow */
    case ZYDIS_MNEMONIC_XLAT:
    case ZYDIS_MNEMONIC_PTWRITE:
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_XEND:
    case ZYDIS_MNEMONIC_XABORT:
    case ZYDIS_MNEMONIC_WRFSBASE: /* these two could take our own data away */
    case ZYDIS_MNEMONIC_WRPKRU:
    case ZYDIS_MNEMONIC_UD0: /* these always trap, so what follows them does not overwrite flags */
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_ENCLU:
    case ZYDIS_MNEMONIC_UIRET:
        return true;
    default:
        return whole->meta.category == ZYDIS_CATEGORY_INTERRUPT ||
               whole->meta.category == ZYDIS_CATEGORY_IOSTRINGOP ||
               whole->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
               whole->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS ||
               whole->encoding == ZYDIS_INSTRUCTION_ENCODING_MVEX;
    }
}

/* Intel's APX adds the registers r16 to r31, and new forms of the integer instructions, which the
 * translator does not know. Zydis 4 rejects them, but later versions decode them. The bits are
 * those of the APX specification, so this needs nothing that only a later Zydis has. */
static bool uses_apx(const uint8_t *bytes, const struct zydis_result *decoded)
{
    enum { REX2 = 0xd5, EVEX = 0x62, MAP = 7, BASE_BIT_4 = 8, INDEX_BIT_4_CLEAR = 4 };
    size_t at = 0;
    while (at < decoded->whole.raw.prefix_count && bytes[at] != REX2)
        at++;
    if (bytes[at] == REX2)
        return true;
    if (bytes[at] != EVEX)
        return false;
    unsigned map = bytes[at + 1] & MAP;
    if (map == 4 || map == 7 || bytes[at + 1] & BASE_BIT_4 || !(bytes[at + 2] & INDEX_BIT_4_CLEAR))
        return true;
    for (size_t i = 0; i < decoded->whole.operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        ZydisRegisterClass class = operand->type == ZYDIS_OPERAND_TYPE_REGISTER
                                       ? ZydisRegisterGetClass(operand->reg.value)
                                       : ZYDIS_REGCLASS_INVALID;
        if (class >= ZYDIS_REGCLASS_GPR8 && class <= ZYDIS_REGCLASS_GPR64 &&
            general_register(operand->reg.value) == MT_NO_REGISTER)
            return true;
    }
    return false;
}

static enum mt_kind branch_kind(const ZydisDecodedInstruction *whole)
{
    /* Intel and AMD disagree about a branch with an operand-size prefix, unless REX.W overrides it,
     * as in the call to __tls_get_addr. */
    if (whole->attributes & ZYDIS_ATTRIB_HAS_OPERANDSIZE && !whole->raw.rex.W)
        return MT_KIND_UNSAFE;
    switch (whole->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return MT_KIND_JUMP;
    case ZYDIS_MNEMONIC_CALL:
        return MT_KIND_CALL;
    case ZYDIS_MNEMONIC_RET:
        return MT_KIND_RETURN;
    default:
        break;
    }
    if (whole->meta.category != ZYDIS_CATEGORY_COND_BR ||
        whole->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
        return MT_KIND_UNSAFE;
    return whole->opcode >> 4 == 0xe ? MT_KIND_COUNTED : MT_KIND_BRANCH;
}

static enum mt_kind kind_of(const struct zydis_result *decoded)
{
    const ZydisDecodedInstruction *whole = &decoded->whole;
    if (is_unsafe(whole))
        return MT_KIND_UNSAFE;
    if (whole->mnemonic == ZYDIS_MNEMONIC_SYSCALL)
        return MT_KIND_SYSCALL;
    for (size_t i = 0; i < whole->operand_count; i++) {
        const ZydisDecodedOperand *operand = &decoded->operands[i];
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        if (ZydisRegisterGetClass(operand->reg.value) == ZYDIS_REGCLASS_SEGMENT)
            return MT_KIND_UNSAFE;
        if (operand->reg.value == ZYDIS_REGISTER_RIP || operand->reg.value == ZYDIS_REGISTER_EIP)
            return branch_kind(whole);
    }
    if (!(whole->attributes &
          (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)))
        return MT_KIND_PLAIN;
    bool usual = whole->meta.category == ZYDIS_CATEGORY_STRINGOP && whole->address_width == 64 &&
                 !(whole->attributes & ZYDIS_ATTRIB_HAS_SEGMENT_FS);
    return usual ? MT_KIND_REPEAT : MT_KIND_UNSAFE;
}

/* The flags that an instruction is sure to overwrite. Those not listed leave some flag undefined,
 * which on a real CPU may mean unchanged, so they count as writing none. */
static uint16_t flags_written(ZydisMnemonic mnemonic)
{
    enum { CARRY = 1 };
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_AND: /* these four clear the auxiliary carry on every CPU */
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
        return MT_ARITHMETIC_FLAGS;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
        return MT_ARITHMETIC_FLAGS & ~CARRY;
    default:
        return 0;
    }
}

static bool only_hints(const ZydisDecodedInstruction *whole)
{
    switch (whole->meta.category) {
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
    case ZYDIS_CATEGORY_CLFLUSHOPT:
    case ZYDIS_CATEGORY_CLWB:
    case ZYDIS_CATEGORY_CLDEMOTE:
    case ZYDIS_CATEGORY_MPX:
        return true;
    default:
        return whole->mnemonic == ZYDIS_MNEMONIC_CLFLUSH ||
               whole->meta.isa_set == ZYDIS_ISA_SET_AVX512PF_512;
    }
}

static void describe_lanes(const struct zydis_result *decoded, const ZydisDecodedOperand *memory,
                           struct mt_decoded *instruction)
{
    const ZydisDecodedInstruction *whole = &decoded->whole;
    struct mt_lanes *lanes = &instruction->lanes;
    lanes->evex = whole->encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX;
    lanes->index_size = whole->opcode & 1 ? 8 : 4;
    lanes->count =
        (uint8_t)(whole->avx.vector_length / 8 / MT_MAX(lanes->index_size, memory->size / 8));
    lanes->scale = (uint8_t)__builtin_ctz(memory->mem.scale);
    lanes->index = (uint8_t)ZydisRegisterGetId(memory->mem.index);
    lanes->mask = (uint8_t)ZydisRegisterGetId(lanes->evex ? whole->avx.mask.reg
                                                          : decoded->operands[2].reg.value);
}

static void add_memory(const struct zydis_result *decoded, const ZydisDecodedOperand *memory,
                       struct mt_decoded *instruction)
{
    struct mt_memory_operand operand = {
        .address = {.displacement = memory->mem.disp.value,
                    .base = general_register(memory->mem.base),
                    .index = general_register(memory->mem.index),
                    .scale = memory->mem.scale ? (uint8_t)__builtin_ctz(memory->mem.scale) : 0,
                    .thread_relative = memory->mem.segment == ZYDIS_REGISTER_FS},
        .size = MT_MAX(memory->size / 8, 1),
        .load = memory->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .store = memory->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE};
    struct mt_address *address = &operand.address;
    instruction->registers |= (uint16_t)(1U << address->base | 1U << address->index);
    bool on_stack = memory->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
                    memory->mem.segment == ZYDIS_REGISTER_SS;
    address->narrow = decoded->whole.address_width == 32 && !on_stack;
    if (memory->mem.base == ZYDIS_REGISTER_RIP) {
        address->base = MT_RIP;
        address->displacement += (int64_t)mt_instruction_end(instruction);
        instruction->relative = true;
        instruction->relative_address = (uintptr_t)address->displacement;
    }
    if (on_stack && operand.store)
        address->displacement = -operand.size;
    else if (!on_stack && address->base == MT_RSP && decoded->whole.mnemonic == ZYDIS_MNEMONIC_POP)
        address->displacement += operand.size; /* it is formed after the pop */

    bool vector = memory->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
    bool absolute =
        address->base == MT_RIP || address->displacement != (int32_t)address->displacement;
    if (memory->mem.base == ZYDIS_REGISTER_EIP || instruction->operand_count == 2 ||
        (address->thread_relative && (address->narrow || absolute)) ||
        (vector && address->narrow)) {
        instruction->kind = MT_KIND_UNSAFE;
    } else if ((memory->mem.type == ZYDIS_MEMOP_TYPE_MEM || vector) &&
               (operand.load || operand.store) && !only_hints(&decoded->whole)) {
        if (vector)
            describe_lanes(decoded, memory, instruction);
        instruction->operands[instruction->operand_count++] = operand;
    }
}

static void add_operand(const struct zydis_result *decoded, const ZydisDecodedOperand *operand,
                        struct mt_decoded *instruction)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        add_memory(decoded, operand, instruction);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        ZydisRegister name = operand->reg.value;
        instruction->registers |= (uint16_t)(1U << general_register(name));
        instruction->forbids_rex |= name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH;
        if (operand == decoded->operands &&
            operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            instruction->target_register = general_register(name);
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
        instruction->target = mt_instruction_end(instruction) + (uintptr_t)operand->imm.value.s;
        if (!instruction->target) /* an undefined weak function */
            instruction->kind = MT_KIND_UNSAFE;
    } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
               instruction->kind == MT_KIND_RETURN) {
        instruction->popped = (uint16_t)operand->imm.value.u;
    }
}

void mt_decode(uintptr_t pc, size_t available, struct mt_decoded *instruction)
{
    ZydisDecoder decoder;
    ZydisDecoderContext context;
    struct zydis_result decoded;
    const ZydisDecodedInstruction *whole = &decoded.whole;
    *instruction =
        (struct mt_decoded){.pc = pc, .kind = MT_KIND_UNSAFE, .target_register = MT_NO_REGISTER};
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, &context, (const void *)pc, available,
                                                    &decoded.whole)) ||
        !ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, whole, decoded.operands,
                                                 whole->operand_count)) ||
        uses_apx((const uint8_t *)pc, &decoded))
        return;
    instruction->kind = kind_of(&decoded);
    instruction->length = whole->length;
    instruction->condition = whole->opcode & 15;
    instruction->conditional = whole->cpu_flags && whole->cpu_flags->modified;
    instruction->flags_read = whole->cpu_flags ? whole->cpu_flags->tested & MT_ARITHMETIC_FLAGS : 0;
    instruction->flags_written = flags_written(whole->mnemonic);
    instruction->prefix_count = whole->raw.prefix_count;
    instruction->modrm_at = whole->raw.modrm.offset;
    instruction->legacy = whole->encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY ||
                          whole->encoding == ZYDIS_INSTRUCTION_ENCODING_3DNOW;
    for (size_t i = 0; i < whole->operand_count; i++)
        add_operand(&decoded, &decoded.operands[i], instruction);

    if (instruction->operand_count == 2 && !instruction->operands[0].load) { /* loads come first */
        struct mt_memory_operand store = instruction->operands[0];
        instruction->operands[0] = instruction->operands[1];
        instruction->operands[1] = store;
    }
    /* A relative operand must be one that Zydis reported, with room for a longer encoding. */
    bool encodes_relative = whole->attributes & ZYDIS_ATTRIB_HAS_MODRM &&
                            whole->raw.modrm.mod == 0 && whole->raw.modrm.rm == 5;
    if (encodes_relative != instruction->relative ||
        (instruction->relative && whole->length == ZYDIS_MAX_INSTRUCTION_LENGTH))
        instruction->kind = MT_KIND_UNSAFE;
}
