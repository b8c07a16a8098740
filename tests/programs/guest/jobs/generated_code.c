/* A just-in-time compiler specialises a reduction kernel and keeps rewriting it in place,
 * first in a writable and executable page, then switching the page with mprotect.
 * The kernel ends on the last byte before an inaccessible page. */
#include "job.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

enum { ROUNDS = 4000, PAGE = 4096, CELLS = 256, OPERATION_AT = 7, OPERAND_AT = 8 };
enum { ADD = 0xc2, XOR = 0xf2 };
typedef unsigned long kernel_fn(const unsigned long *cells, long n);

// clang-format off
static const unsigned char skeleton[] = {
    0x31, 0xc0,                  /*    xor  %eax, %eax */
    0x48, 0x8b, 0x17,            /* 1: mov  (%rdi), %rdx */
    0x48, 0x81, ADD, 0, 0, 0, 0, /*    add  $operand, %rdx */
    0x48, 0x01, 0xd0,            /*    add  %rdx, %rax */
    0x48, 0x83, 0xc7, 0x08,      /*    add  $8, %rdi */
    0x48, 0xff, 0xce,            /*    dec  %rsi */
    0x75, 0xea,                  /*    jnz  1b */
    0xc3,                        /*    ret */
};
// clang-format on

static unsigned long cells[CELLS];

static void specialise(unsigned char *code, int operation, int32_t operand)
{
    code[OPERATION_AT] = operation;
    memcpy(code + OPERAND_AT, &operand, sizeof operand);
    __builtin___clear_cache((char *)code, (char *)code + sizeof skeleton);
}

static unsigned long run(unsigned char *code, int operation, int32_t operand, int calls)
{
    unsigned long expected = 0;
    for (int i = 0; i < CELLS; i++)
        expected += operation == ADD ? cells[i] + operand : cells[i] ^ operand;
    for (int call = 0; call < calls; call++)
        CHECK(((kernel_fn *)code)(cells, CELLS) == expected);
    return expected;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    unsigned char *page = mmap(NULL, 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(page != MAP_FAILED && mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0);
    unsigned char *code = memcpy(page + PAGE - sizeof skeleton, skeleton, sizeof skeleton);
    for (int i = 0; i < CELLS; i++)
        cells[i] = i * 2654435761ul + rank;

    unsigned long sum = 0;
    for (int round = 0; round < 10 * ROUNDS; round++) {
        int operation = round % 3 ? ADD : XOR;
        specialise(code, operation, round);
        sum += run(code, operation, round, 2);
    }
    /* A stretch of compiled code alone, which is long enough for whole windows. */
    for (int round = 0; round < 100 * ROUNDS; round++)
        sum += run(code, ADD, round, 0);
    for (int round = 0; round < ROUNDS; round++) {
        int operation = round % 2 ? ADD : XOR;
        CHECK(mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0);
        specialise(code, operation, round);
        CHECK(mprotect(page, PAGE, PROT_READ | PROT_EXEC) == 0);
        sum += run(code, operation, round, 40);
    }

    return finish_job(sum);
}
