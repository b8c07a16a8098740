#include "tools/trace/binanlys.h"

#include "base/sort.h"
#include "bfdprof/symbols/names.h"
#include "tools/cli/cli.h"
#include "tools/trace/lines.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Otherwise a class is an mt_pattern. */
enum { CONSTANT_STORE = 90 };

void mt_binanlys_put(FILE *stream, uint64_t ip, const struct mt_operand *operand,
                     const char *function)
{
    bool constant_store = operand->pattern == MT_PATTERN_CONSTANT && !operand->load;
    /* No access is skipped: a trace of ours holds the constant ones too. */
    fprintf(stream, "0x%" PRIx64 " %d 0x%" PRIx32 " 0x%x 0x0 0x%" PRIx64 " ", ip,
            constant_store ? CONSTANT_STORE : (int)operand->pattern,
            (uint32_t)operand->displacement, operand->scale, operand->offset);
    for (const char *at = function && *function ? function : "??"; *at; at++)
        putc(isspace((unsigned char)*at) ? '_' : *at, stream);
    putc('\n', stream);
}

static mt_text function_name(struct mt_trace *trace, const char *symbol)
{
    if (strcmp(symbol, "??") == 0)
        return 0;
    char *name = mt_checked(mt_demangle(symbol, MT_DEMANGLE_NAMES, mt_decode_cxx));
    mt_text text = mt_texts_add(&trace->functions, name);
    free(name);
    return text;
}

static void read_class(struct mt_trace *trace, struct mt_lines *lines)
{
    uint64_t ip = mt_lines_number(lines, 16, UINT64_MAX, "an instruction's address");
    uint64_t class = mt_lines_number(lines, 10, UINT32_MAX, "a class");
    mt_lines_number(lines, 16, UINT64_MAX, "a displacement");
    mt_lines_number(lines, 16, UINT64_MAX, "a scale");
    uint64_t skipped = mt_lines_number(lines, 16, UINT32_MAX, "a count of skipped loads");
    if (*lines->rest)
        mt_lines_number(lines, 16, UINT64_MAX, "the instruction's original address");
    struct mt_trace_site *site = mt_table_find(&trace->sites, &ip);
    if (!site || lines->problem)
        return;
    site->pattern = class == CONSTANT_STORE ? MT_PATTERN_CONSTANT : MT_MIN(class, MT_PATTERNS);
    site->implied = (uint32_t)skipped;
    site->function = function_name(trace, lines->rest);
}

char *mt_binanlys_read(struct mt_trace *trace, FILE *file, const char *path)
{
    struct mt_lines lines;
    mt_lines_open(&lines, file, path);
    while (mt_lines_next(&lines))
        read_class(trace, &lines);
    return mt_lines_close(&lines);
}

/* A procedure's tag gives only its first address: <P n="NAME" ln="SYMBOL" v="{[0x610-0x611)}">. */
struct procedure {
    uint64_t start;
    mt_text name;
};

static void cut_at(char *text, const char *mark)
{
    char *found = strstr(text, mark);
    if (found)
        *found = '\0';
}

static void unescape(char *text)
{
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&apos;", "&quot;"};
    char *to = text;
    for (const char *from = text; *from; to++) {
        size_t i = 0;
        while (i < MT_LENGTH(entities) && strncmp(from, entities[i], strlen(entities[i])) != 0)
            i++;
        *to = i < MT_LENGTH(entities) ? "<>&'\""[i] : *from;
        from += i < MT_LENGTH(entities) ? strlen(entities[i]) : 1;
    }
    *to = '\0';
}

static void read_procedure(struct mt_trace *trace, char *tag, struct mt_table *procedures)
{
    char *range = strstr(tag, " v=\"{["), *symbol = strstr(tag, " ln=\"");
    symbol = symbol ? symbol : strstr(tag, " n=\"");
    if (!range || !symbol)
        return;
    uint64_t start = strtoull(strchr(range, '[') + 1, NULL, 16);
    symbol = strchr(symbol, '"') + 1;
    cut_at(symbol, "\"");
    cut_at(symbol, " [");       /* the module */
    cut_at(symbol, "_dyninst"); /* MemGaze's rewritten copy */
    unescape(symbol);
    struct procedure *procedure = mt_checked(mt_table_get(procedures, &start));
    procedure->name = function_name(trace, symbol);
}

static mt_text procedure_at(const struct procedure *procedures, size_t count, uint64_t ip)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (procedures[middle].start <= ip)
            low = middle + 1;
        else
            count = middle;
    }
    return low ? procedures[low - 1].name : 0;
}

char *mt_hpcstruct_read(struct mt_trace *trace, FILE *file, const char *path)
{
    struct mt_table procedures = MT_TABLE_OF(struct procedure, name, 0);
    struct mt_lines lines;
    mt_lines_open(&lines, file, path);
    while (mt_lines_next(&lines))
        if (strncmp(lines.rest, "<P ", 3) == 0)
            read_procedure(trace, lines.rest, &procedures);
    mt_sort(procedures.rows, procedures.count, procedures.row_size, mt_compare_integers);
    for (size_t i = 0; i < trace->sites.count; i++) {
        struct mt_trace_site *site = mt_trace_site(trace, i);
        if (!site->function)
            site->function = procedure_at((void *)procedures.rows, procedures.count, site->pc);
    }
    mt_table_free(&procedures);
    return mt_lines_close(&lines);
}
