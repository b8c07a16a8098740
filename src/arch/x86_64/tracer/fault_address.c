#include "arch/x86_64/tracer/fault_address.h"

#include <Zydis/Zydis.h>

/* 0 for no register, and for those that are not general ones of 64 bits. */
static uintptr_t value_of(const ucontext_t *context, ZydisRegister name)
{
    static const uint8_t in_zydis_order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                             REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                             REG_R12, REG_R13, REG_R14, REG_R15};
    if (name < ZYDIS_REGISTER_RAX || name > ZYDIS_REGISTER_R15)
        return 0;
    return (uintptr_t)context->uc_mcontext.gregs[in_zydis_order[name - ZYDIS_REGISTER_RAX]];
}

static uintptr_t address_of(const ucontext_t *context, const ZydisDecodedInstruction *instruction,
                            const ZydisDecodedOperandMem *memory)
{
    uintptr_t base = memory->base == ZYDIS_REGISTER_RIP
                         ? mt_context_pc(context) + instruction->length
                         : value_of(context, memory->base);
    return base + value_of(context, memory->index) * memory->scale + (uintptr_t)memory->disp.value;
}

/* A string instruction moves whole cache lines, so it faults within one of a page's edge. */
static bool is_at_page_edge(uintptr_t address)
{
    enum { PAGE = 4096, CACHE_LINE = 64 };
    return (address + CACHE_LINE) % PAGE < (uintptr_t)2 * CACHE_LINE;
}

bool mt_fault_address(const ucontext_t *context, const uint8_t *code, uintptr_t *address)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    *address = 0;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(
            ZydisDecoderDecodeFull(&decoder, code, MT_FAULT_CODE_BYTES, &instruction, operands)))
        return true;
    bool is_string = instruction.meta.category == ZYDIS_CATEGORY_STRINGOP;
    for (size_t i = 0; i < instruction.operand_count; i++) {
        if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
            continue;
        uintptr_t used = address_of(context, &instruction, &operands[i].mem);
        if (!is_string || is_at_page_edge(used)) {
            *address = used;
            return true;
        }
    }
    return false;
}
