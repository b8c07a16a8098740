#include "tools/analyze/selection.h"

#include "tools/cli/cli.h"

/* Positions in the whole trace, from 1. */
struct extent {
    uint64_t first, last;
};

/* Moves on by one access, and returns the extent of its thread. */
static struct extent *advance(struct mt_selection *selection, const struct mt_access *access)
{
    selection->position++;
    selection->thread += access->opens_thread;
    if (selection->thread * sizeof(struct extent) > selection->extents.size)
        *(struct extent *)mt_checked(mt_buffer_extend(&selection->extents, sizeof(struct extent))) =
            (struct extent){0};
    return (struct extent *)selection->extents.bytes + selection->thread - 1;
}

static void find_extents(const struct mt_access *access, void *context)
{
    struct mt_selection *selection = context;
    struct extent *extent = advance(selection, access);
    if (access->site->function == selection->options->function)
        *extent = (struct extent){extent->first ? extent->first : selection->position,
                                  selection->position};
}

void mt_selection_open(struct mt_selection *selection, struct mt_study *study,
                       const struct mt_analysis_options *options)
{
    *selection = (struct mt_selection){.study = study, .options = options};
    if (options->function)
        mt_study_scan(study, "Finding the function", find_extents, selection);
}

void mt_selection_close(struct mt_selection *selection)
{
    mt_buffer_free(&selection->extents);
}

static void filter(const struct mt_access *access, void *context)
{
    struct mt_selection *selection = context;
    const struct mt_analysis_options *options = selection->options;
    bool wanted = access->address >= options->first && access->address <= options->last;
    if (options->function) {
        const struct extent *extent = advance(selection, access);
        wanted &= selection->position >= extent->first && selection->position <= extent->last;
    }
    selection->opens_sample |= access->opens_sample;
    selection->opens_thread |= access->opens_thread;
    if (!wanted)
        return;
    struct mt_access kept = *access;
    kept.opens_sample = selection->opens_sample;
    kept.opens_thread = selection->opens_thread;
    selection->opens_sample = selection->opens_thread = false;
    selection->visit(&kept, selection->context);
}

void mt_selection_scan(struct mt_selection *selection, const char *task, mt_access_visitor *visit,
                       void *context)
{
    selection->thread = selection->position = 0;
    selection->visit = visit;
    selection->context = context;
    mt_study_scan(selection->study, task, filter, selection);
}
