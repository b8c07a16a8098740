#include "bfdprof/symbols/binary.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Such as [vdso], or code generated at run time. */
static bool is_fileless(const struct mt_binary *binary)
{
    return !*binary->path || *binary->path == '[';
}

static void read_functions(struct mt_binary *binary, bfd *image)
{
    if (!image || binary->functions.count)
        return;
    mt_elf_symbols_close(&binary->functions);
    mt_elf_symbols_open(&binary->functions, bfd_get_filename(image), STT_FUNC, 1);
}

void mt_binary_open(struct mt_binary *binary, const char *search_path, const char *build_id)
{
    binary->state = MT_BINARY_NO_LINES;
    if (is_fileless(binary))
        return;
    bool rebuilt;
    binary->image = mt_image_open(search_path, binary->path, build_id, &rebuilt);
    binary->debug = binary->image && mt_image_has_lines(binary->image)
                        ? binary->image
                        : mt_image_open_debug(search_path, binary->image, build_id);
    read_functions(binary, binary->debug);
    read_functions(binary, binary->image);
    if (binary->debug) {
        mt_first_files_read(&binary->first_files, binary->debug);
        binary->state = MT_BINARY_OK;
    } else if (!binary->image) {
        binary->state = rebuilt ? MT_BINARY_REBUILT : MT_BINARY_MISSING;
    }
}

void mt_binary_close(struct mt_binary *binary)
{
    if (binary->debug && binary->debug != binary->image)
        bfd_close(binary->debug);
    if (binary->image)
        bfd_close(binary->image);
    mt_elf_symbols_close(&binary->functions);
    mt_first_files_free(&binary->first_files);
}

enum mt_binary_state mt_binary_state(const struct mt_binary *binary)
{
    return binary->state;
}

const char *mt_binary_problem(const struct mt_binary *binary)
{
    static const char *const problems[] = {
        [MT_BINARY_OK] = "has debug information.",
        [MT_BINARY_NO_LINES] = "has no debug information, so it has no source lines: compile it "
                               "with -g, or install its debug package.",
        [MT_BINARY_MISSING] = "was not found, or is not an executable or library: if it has moved, "
                              "name its folder with --search-path.",
        [MT_BINARY_REBUILT] =
            "was rebuilt since the run (its build id differs), so it is not used: "
            "run again, or name the old one's folder with --search-path.",
    };
    char sentence[PATH_MAX + 200];
    snprintf(sentence, sizeof sentence, "%.*s %s", PATH_MAX,
             *binary->path ? binary->path : "Generated code",
             is_fileless(binary) ? "has no file, so it has no functions or source lines."
                                 : problems[binary->state]);
    return mt_symbols_store(binary->symbols, sentence);
}

/* libbfd gets an empty symbol table. A real one it would search from end to end for each address,
 * and take the nearest symbol even if that ends earlier. With NULL it cannot decompress sections.
 */
static void read_frames(struct mt_binary *binary, uint64_t offset, struct mt_location *location)
{
    static asymbol *no_symbols[1];
    bfd *debug = binary->debug;
    asection *section = debug ? mt_image_code_at(debug, offset) : NULL;
    const char *file = NULL, *function = NULL;
    unsigned line = 0;
    if (!section || !bfd_find_nearest_line(debug, section, no_symbols, offset - section->vma, &file,
                                           &function, &line))
        return;
    const char *first_file = mt_first_file_at(&binary->first_files, offset);
    file = first_file ? first_file : file;
    location->frame_count = 0;
    do {
        /* With too many frames, the last one is still the function that holds the code. */
        location->frame_count = MT_MIN(location->frame_count + 1, MT_MOST_FRAMES);
        bool has_line = file && *file && line;
        location->frames[location->frame_count - 1] = (struct mt_frame){
            .function =
                function && *function ? mt_symbols_demangle(binary->symbols, function) : NULL,
            .file = has_line ? mt_symbols_store(binary->symbols, file) : NULL,
            .line = has_line ? line : 0,
        };
    } while (bfd_find_inliner_info(debug, &file, &function, &line));
}

static bool is_in_plt(const struct mt_binary *binary, uint64_t offset)
{
    asection *section = binary->image ? mt_image_code_at(binary->image, offset) : NULL;
    return section && strncmp(section->name, ".plt", 4) == 0;
}

void mt_binary_locate(struct mt_binary *binary, uint64_t offset, struct mt_location *location)
{
    *location = (struct mt_location){.frame_count = 1};
    read_frames(binary, offset, location);
    /* The symbol is better than the debug information's name, which for a local C++ function
     * lacks its class and namespace. */
    struct mt_frame *outermost = &location->frames[location->frame_count - 1];
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&binary->functions, offset);
    if (symbol && *symbol->name)
        outermost->function = mt_symbols_demangle(binary->symbols, symbol->name);
    else if (!outermost->function && is_in_plt(binary, offset))
        outermost->function = mt_symbols_store(binary->symbols, "[PLT]");
    location->function = outermost->function;
}
