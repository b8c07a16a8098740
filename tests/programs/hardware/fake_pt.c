/* Stands in for Intel PT on a CPU without PTWRITE, when preloaded. It catches the SIGILL of each
 * `ptwrite` and writes its packets, with libipt's encoder, into an AUX area that is a plain file.
 * memtrace makes its system calls through syscall(), so that is all that it has to intercept.
 *
 * FAKE_PT_LOSE=N drops every Nth write for an overflow packet. Where `ptwrite` does not trap, the
 * process exits with status 77. */
#include <errno.h>
#include <intel-pt.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

enum { PT_TYPE = 11, FILE_BYTES = 16 << 20, PAGE = 4096, BOUNDARY_BYTES = 2048 };

static _Thread_local __attribute__((tls_model("initial-exec"))) struct {
    long fd;
    struct perf_event_mmap_page *page;
    uint8_t *aux;
    uint64_t head, boundary, last_ip, writes;
    bool on, truncated;
} event;

static uint8_t encoded[16];
static struct pt_encoder *encoder;
static atomic_flag encoder_busy;
static uint64_t lose_every;
static volatile bool trapped;

static void emit(struct pt_packet packet)
{
    while (atomic_flag_test_and_set(&encoder_busy))
        ;
    pt_enc_sync_set(encoder, 0);
    int size = pt_enc_next(encoder, &packet);
    event.truncated |= event.head + size - event.page->aux_tail > event.page->aux_size;
    for (int i = 0; i < size && !event.truncated; i++)
        event.aux[event.head++ % event.page->aux_size] = encoded[i];
    atomic_flag_clear(&encoder_busy);
}

static void emit_write(uint64_t ip, uint64_t value)
{
    if (event.head >= event.boundary) {
        emit((struct pt_packet){.type = ppt_psb});
        emit((struct pt_packet){.type = ppt_psbend});
        event.boundary = event.head + BOUNDARY_BYTES;
        event.last_ip = 0;
    }
    if (lose_every && ++event.writes % lose_every == 0) {
        emit((struct pt_packet){.type = ppt_ovf});
        event.last_ip = 0;
    } else {
        emit((struct pt_packet){ppt_ptw, .payload.ptw = {.payload = value, .plc = 1, .ip = 1}});
    }
    bool near = ip >> 16 == event.last_ip >> 16;
    emit((struct pt_packet){ppt_fup, .payload.ip = {near ? pt_ipc_update_16 : pt_ipc_sext_48, ip}});
    event.last_ip = ip;
}

/* `ptwrite r64` is F3 REX.W 0F AE, and then 11 100 and the register. */
static void on_illegal(int signal, siginfo_t *info, void *context)
{
    static const int registers[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                    REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                    REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *values = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uint8_t *code = info->si_addr;
    if (code[0] != 0xf3 || (code[1] & 0xfe) != 0x48 || code[2] != 0x0f || code[3] != 0xae ||
        (code[4] & 0xf8) != 0xe0)
        _exit(128 + signal);
    trapped = true;
    if (event.on)
        emit_write((uintptr_t)code, values[registers[(code[1] & 1) << 3 | (code[4] & 7)]]);
    values[REG_RIP] += 5;
}

/* As the kernel does, only once the event is off. */
static void publish(void)
{
    const struct {
        struct perf_event_header header;
        uint64_t offset, size, flags;
    } record = {{PERF_RECORD_AUX, 0, sizeof record},
                event.page->aux_head,
                event.head - event.page->aux_head,
                event.truncated ? PERF_AUX_FLAG_TRUNCATED : 0};
    memcpy((uint8_t *)event.page + PAGE + event.page->data_head % PAGE, &record, sizeof record);
    event.page->data_head += sizeof record;
    event.page->aux_head = event.head;
    event.truncated = false;
}

static long control(long fd, unsigned long request, uint64_t *argument)
{
    if (request == PERF_EVENT_IOC_ID) {
        event.fd = fd;
        *argument = 1;
        return 0;
    }
    if (event.on)
        publish();
    event.on = request == PERF_EVENT_IOC_ENABLE;
    event.boundary = event.head;
    return 0;
}

static long kernel(long number, const long *arguments)
{
    register long fourth __asm__("r10") = arguments[3], fifth __asm__("r8") = arguments[4],
                         sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

static long intercept(long number, long *arguments)
{
    if (number == SYS_rt_sigaction && (int)arguments[0] == SIGILL)
        arguments[1] = 0;
    if (number == SYS_perf_event_open &&
        ((struct perf_event_attr *)arguments[0])->type == PT_TYPE) {
        long fd = kernel(SYS_memfd_create, (long[6]){(long)"intel_pt"});
        kernel(SYS_ftruncate, (long[6]){fd, FILE_BYTES});
        memset(&event, 0, sizeof event);
        return fd;
    }
    long result = kernel(number, arguments);
    if (number == SYS_ioctl && result == -ENOTTY && _IOC_TYPE(arguments[1]) == '$')
        return control((int)arguments[0], arguments[1], (uint64_t *)arguments[2]);
    if (number == SYS_mmap && event.fd && (int)arguments[4] == event.fd) {
        if (arguments[5])
            event.aux = (uint8_t *)result;
        else
            event.page = (struct perf_event_mmap_page *)result;
    }
    if (number == SYS_close && (int)arguments[0] == event.fd)
        event.fd = 0;
    return result;
}

long syscall(long number, ...)
{
    long arguments[6];
    va_list list;
    va_start(list, number);
    for (int i = 0; i < 6; i++)
        arguments[i] = va_arg(list, long);
    va_end(list);
    long result = intercept(number, arguments);
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

__attribute__((constructor)) static void start(void)
{
    const char *lose = getenv("FAKE_PT_LOSE");
    lose_every = lose ? strtoull(lose, NULL, 10) : 0;
    struct pt_config config = {.size = sizeof config, encoded, encoded + sizeof encoded};
    encoder = pt_alloc_encoder(&config);
    struct sigaction action = {.sa_sigaction = on_illegal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&action.sa_mask);
    sigaction(SIGILL, &action, NULL);
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0xae, 0xe0" ::: "memory");
    if (!trapped)
        _exit(77);
}
