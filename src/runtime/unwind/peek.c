#include "runtime/unwind/peek.h"

#include <errno.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* A call that reads its argument, finds nothing to do with it, and so changes nothing. */
static bool is_readable(uintptr_t page)
{
    enum { NO_ACTION = -1 };
    return syscall(SYS_rt_sigprocmask, NO_ACTION, page, NULL, sizeof(uint64_t)) < 0 &&
           errno == EINVAL;
}

static bool copy_page(struct mt_peek *peek, uintptr_t page)
{
    if (peek->refusal)
        return false;
    struct iovec to = {peek->copy, MT_PEEK_PAGE}, from = {(void *)page, MT_PEEK_PAGE};
    long copied = syscall(SYS_process_vm_readv, peek->tid, &to, 1UL, &from, 1UL, 0UL);
    if (copied < 0 && errno != EFAULT && errno != ENOMEM)
        peek->refusal = errno;
    return copied == MT_PEEK_PAGE;
}

static bool turn_to(struct mt_peek *peek, uintptr_t page)
{
    int saved = errno;
    bool own = page == peek->own_page;
    bool live = own || (page < peek->live_high && page + MT_PEEK_PAGE > peek->live_low);
    bool readable = page && (own || (live ? is_readable(page) : copy_page(peek, page)));
    peek->page = readable ? page : 0;
    peek->view = live ? (const uint8_t *)page : peek->copy;
    errno = saved;
    return readable;
}

/* Not by memcpy, which a sanitiser in the application would check. */
__attribute__((no_sanitize("address"))) bool mt_peek(struct mt_peek *peek, uintptr_t address,
                                                     void *to, size_t size)
{
    typedef uint64_t __attribute__((may_alias, aligned(1))) word;
    for (size_t i = 0, step; i < size; i += step, address += step) {
        uintptr_t page = address - address % MT_PEEK_PAGE;
        if ((!page || page != peek->page) && !turn_to(peek, page))
            return false;
        const volatile uint8_t *from = peek->view + (address - page);
        step = size - i >= sizeof(word) && address % sizeof(word) == 0 ? sizeof(word) : 1;
        if (step > 1)
            *(word *)((uint8_t *)to + i) = *(const volatile word *)from;
        else
            ((uint8_t *)to)[i] = *from;
    }
    return true;
}
