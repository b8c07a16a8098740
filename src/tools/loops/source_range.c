/* A compiler gives the line of `for` or `do` to the test that ends the loop. The body's lines
 * follow it, but the body may also hold code that was inlined, or moved in from earlier lines. */
#include "tools/loops/source_range.h"

/* A long loop's last line is found from this many of its instructions, evenly spread. */
enum { MOST_LOCATED = 64 };

/* The loop's own test is the least inlined of its branches, and of those the first in the source.
 */
static void consider(const struct mt_place **best, struct mt_view *view, mt_text module,
                     uint64_t offset)
{
    const struct mt_place *other = mt_view_place(view, module, offset), *held = *best;
    if (!held || !held->frame.line ||
        (other->frame.line &&
         (other->frame_count < held->frame_count ||
          (other->frame_count == held->frame_count && other->frame.line < held->frame.line))))
        *best = other;
}

/* The instruction's line within the function of `frame`, or 0. */
static unsigned line_within(const struct mt_place *place, const struct mt_frame *frame)
{
    for (size_t i = 0; i < place->frame_count; i++)
        if (place->frames[i].function == frame->function && place->frames[i].file == frame->file)
            return place->frames[i].line;
    return 0;
}

void mt_find_source_range(struct mt_loop *loop, const struct mt_nest *nest,
                          const struct mt_code_loop *code, struct mt_view *view)
{
    const struct mt_place *test = NULL;
    for (size_t i = 0; i < code->exit_count; i++)
        consider(&test, view, loop->module, nest->instructions[code->exits[i]].access.offset);
    for (size_t i = 0; i < code->latch_count; i++)
        if (nest->instructions[code->latches[i]].transfer == MT_BRANCH || !test)
            consider(&test, view, loop->module, nest->instructions[code->latches[i]].access.offset);
    if (!test)
        return;
    loop->function = test->function;
    loop->owner = test->owner;
    loop->spot = mt_spot_of(test);
    loop->last_line = loop->spot.line;
    uint64_t first_line = loop->spot.line;
    /* Code of inner loops counts too: it lies between the loop's own first and last instructions.
     */
    size_t first = code->header, last = code->header;
    for (size_t i = 0; i < code->body_count; i++) {
        first = MT_MIN(first, code->body[i]);
        last = MT_MAX(last, code->body[i]);
    }
    for (size_t i = first; loop->spot.file && i <= last; i += (last - first) / MOST_LOCATED + 1) {
        int around = nest->loop_of[i];
        while (around != MT_NO_LOOP && &nest->loops[around] != code)
            around = nest->loops[around].parent;
        if (around == MT_NO_LOOP)
            continue;
        uint64_t offset = nest->instructions[i].access.offset;
        unsigned line = line_within(mt_view_place(view, loop->module, offset), &test->frame);
        loop->last_line = MT_MAX(loop->last_line, line);
        first_line = line ? MT_MIN(first_line, line) : first_line;
    }
    /* A test that comes last is that of a do-while, or the `end do` of a loop that gfortran made.
     */
    if (loop->last_line == loop->spot.line)
        loop->spot.line = first_line;
}
