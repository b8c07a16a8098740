/* Data objects. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_OBJECTS_H
#define MT_PROFILE_TABLES_OBJECTS_H

enum { MT_OBJECT_FRAMES = 10, MT_POSITIONS = 16 };

/* The numbers are in the file format. */
enum mt_object_kind { MT_OBJECT_HEAP, MT_OBJECT_STATIC, MT_OBJECT_STACK, MT_OBJECT_NAMED };

// clang-format off
#define MT_OBJECT_TABLES(T) T(object) T(position)

#define MT_COLUMNS_object(C, A, B)                                                                 \
    C(KEY_TEXT, object)  /* opaque, and the same for the same object on every rank */              \
    C(HIGHEST, kind)     /* enum mt_object_kind */                                                 \
    C(TEXT, name)        /* a symbol, still mangled, or the user's name; empty for the heap */     \
    A(TEXT, modules, MT_OBJECT_FRAMES)    /* heap: the return addresses that led to the */         \
    A(HIGHEST, offsets, MT_OBJECT_FRAMES) /* allocation, innermost first; static: its address */   \
    C(COUNT, allocations)                                                                          \
    C(HIGHEST, bytes)    /* the most that one rank held at a time */                               \
    A(HIGHEST, prefix_bytes, MT_OBJECT_FRAMES) /* element i: the same for all heap objects whose   \
                            first i + 1 return addresses are these, together; 0 if not known */    \
    C(HIGHEST, estimated) /* 1: only a sample of its blocks was followed */

/* Where within an object's blocks a busy instruction was seen to access them. */
#define MT_COLUMNS_position(C, A, B)                                                               \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, object)                                                                            \
    C(HIGHEST, access_bytes)                                                                       \
    C(HIGHEST, block_bytes) /* the size of one of the blocks */                                    \
    A(HIGHEST, positions, MT_POSITIONS) /* of some accesses: 1 more than the distance from the     \
                                           block's start, or 0 for none */
// clang-format on

#endif
