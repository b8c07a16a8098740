/* Writes copies of the application's code into the cache. Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_TRANSLATE_H
#define MT_ARCH_X86_64_TRACER_TRANSLATE_H

#include "arch/x86_64/tracer/cache.h"

/* Writes the fragment that starts at `pc`, and fills in all of `fragment` but its key. The cache
 * must have room. Unless `records`, its accesses are neither recorded nor counted. A system call or
 * a repeat is copied alone, with nothing added but a return to the runtime. */
void mt_translate(struct mt_cache *cache, struct mt_fragment *fragment, uintptr_t pc,
                  const struct mt_code_range *range, enum mt_trace_mode mode,
                  enum mt_variant variant, bool records);

/* Lets indirect branches to `pc` reach its fragment without the runtime. */
void mt_translate_lookup(struct mt_cache *cache, const struct mt_fragment *fragment, uintptr_t pc,
                         enum mt_trace_mode mode);

/* The site of the ptwrite at `address`, or 0 if there is none. */
uint32_t mt_translated_site(const struct mt_cache *cache, uintptr_t address);

#endif
