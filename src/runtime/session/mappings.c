#include "runtime/session/mappings.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The argument of PROCMAP_QUERY, which <linux/fs.h> has from Linux 6.11 on. */
struct kernel_query {
    uint64_t size, query_flags, address;
    uint64_t low, high, flags, page_size, offset, inode;
    uint32_t device_major, device_minor, path_size, build_id_size;
    uint64_t path, build_id;
};
#define QUERY _IOWR('f', 17, struct kernel_query)
enum { READABLE = 1, WRITABLE = 2, EXECUTABLE = 4, SHARED = 8 };

/* The kernel marks the path of a file that has since been removed or replaced. */
static const char *without_mark(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length >= sizeof mark && strcmp(path + length - strlen(mark), mark) == 0)
        path[length - strlen(mark)] = '\0';
    return path;
}

/* Also steps over the separator that follows the number. */
static uint64_t take_number(char **text, unsigned base)
{
    uint64_t value = 0;
    for (; (**text >= '0' && **text <= '9') || (**text >= 'a' && **text <= 'f'); ++*text)
        value = value * base + (uint64_t)(**text <= '9' ? **text - '0' : **text - 'a' + 10);
    *text += **text != '\0';
    return value;
}

struct mt_mapping mt_mapping_parse(char *line)
{
    struct mt_mapping mapping = {.low = take_number(&line, 16)};
    mapping.high = take_number(&line, 16);
    mapping.executable = strnlen(line, 3) == 3 && line[2] == 'x';
    mapping.immutable = strncmp(line, "r-", 2) == 0 && line[2] && line[3] == 'p';
    line += strnlen(line, 5);
    mapping.offset = take_number(&line, 16);
    take_number(&line, 16); /* the device's two numbers */
    take_number(&line, 16);
    mapping.inode = take_number(&line, 10);
    mapping.path = without_mark(line + strspn(line, " "));
    return mapping;
}

int mt_mapping_query(int maps, uintptr_t address, struct mt_mapping *mapping, char *path,
                     size_t size)
{
    struct kernel_query query = {.size = sizeof query,
                                 .address = address,
                                 .path = size ? (uintptr_t)path : 0,
                                 .path_size = (uint32_t)size};
    if (syscall(SYS_ioctl, maps, QUERY, &query) != 0)
        return errno;
    *mapping =
        (struct mt_mapping){.low = query.low,
                            .high = query.high,
                            .offset = query.offset,
                            .inode = query.inode,
                            .executable = query.flags & EXECUTABLE,
                            .immutable = (query.flags & (READABLE | WRITABLE | SHARED)) == READABLE,
                            .path = size && query.path_size ? without_mark(path) : ""};
    return 0;
}
