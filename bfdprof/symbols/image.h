/* ELF files opened with libbfd: binaries, and their separate debug files. */
#ifndef MT_SYMBOLS_IMAGE_H
#define MT_SYMBOLS_IMAGE_H

#include "base/compiler.h"

#include <bfd.h>

/* The binary at `path`, or under `search_path`, that has this build id (any, if it is empty).
 * NULL if there is none; `rebuilt` then says whether one with another build id was seen. */
bfd *mt_image_open(const char *search_path, const char *path, const char *build_id, bool *rebuilt);

/* The separate debug file of `image`, found by build id or by .gnu_debuglink; or NULL. If the
 * binary itself is gone, `image` is NULL and `build_id` alone is used. */
bfd *mt_image_open_debug(const char *search_path, bfd *image, const char *build_id);

/* True of any image if `build_id` is empty. */
bool mt_image_has_build_id(const bfd *image, const char *build_id);

bool mt_image_has_lines(bfd *image);

/* The section of code that holds `offset`, or NULL. */
asection *mt_image_code_at(bfd *image, uint64_t offset);

#endif
