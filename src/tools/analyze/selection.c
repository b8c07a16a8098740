#include "tools/analyze/selection.h"

#include "tools/cli/cli.h"

/* Positions in the whole trace, from 1. */
struct span {
    uint64_t first, last;
};

/* Moves on by one access, and returns the span of its thread. */
static struct span *advance(struct mt_selection *selection, const struct mt_access *access)
{
    selection->position++;
    selection->thread += access->opens_thread;
    if (selection->thread * sizeof(struct span) > selection->spans.size)
        *(struct span *)mt_checked(mt_buffer_extend(&selection->spans, sizeof(struct span))) =
            (struct span){0};
    return (struct span *)selection->spans.bytes + selection->thread - 1;
}

static void find_spans(const struct mt_access *access, void *context)
{
    struct mt_selection *selection = context;
    struct span *span = advance(selection, access);
    if (access->site->function == selection->options->function)
        *span = (struct span){span->first ? span->first : selection->position, selection->position};
}

void mt_selection_open(struct mt_selection *selection, struct mt_study *study,
                       const struct mt_analysis_options *options)
{
    *selection = (struct mt_selection){.study = study, .options = options};
    if (options->function)
        mt_study_scan(study, "Finding the function", find_spans, selection);
}

void mt_selection_close(struct mt_selection *selection)
{
    mt_buffer_free(&selection->spans);
}

static void filter(const struct mt_access *access, void *context)
{
    struct mt_selection *selection = context;
    const struct mt_analysis_options *options = selection->options;
    bool wanted = access->address >= options->first && access->address <= options->last;
    if (options->function) {
        const struct span *span = advance(selection, access);
        wanted &= selection->position >= span->first && selection->position <= span->last;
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
