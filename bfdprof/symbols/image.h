/* ELF files opened with libbfd: binaries, and their separate debug files. */
#ifndef MT_SYMBOLS_IMAGE_H
#define MT_SYMBOLS_IMAGE_H

#include "bfdprof/symbols/search.h"

#include <bfd.h>

/* The binary at `path`, or wherever else it is found, that is the build with this identity (any,
 * if that is empty). NULL if there is none; `rebuilt` then says whether another build was seen. */
bfd *mt_image_open(const struct mt_search_path *where, const char *path, const char *identity,
                   bool *rebuilt);

/* The separate debug file of `image`, found by .gnu_debuglink or by build id; or NULL. If the
 * binary itself is gone, `image` is NULL and `identity` alone is used. */
bfd *mt_image_open_debug(const struct mt_search_path *where, bfd *image, const char *identity);

/* The name in its .gnu_debuglink, for the caller to free; or NULL. */
char *mt_image_debug_link(bfd *image, uint32_t *crc);

/* True of any image if `identity` is empty. */
bool mt_image_is_build(const bfd *image, const char *identity);

bool mt_image_has_lines(bfd *image);

/* Whether it needs the runtime library of a Fortran compiler. */
bool mt_image_links_fortran(bfd *image);

/* The section of code that holds `offset`, or NULL. */
asection *mt_image_code_at(bfd *image, uint64_t offset);

#endif
