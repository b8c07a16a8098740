/* Writes reuse_profile.J, with function names from the modules' own symbol tables. */
#include "base/format.h"
#include "base/settings.h"
#include "output/text/function_names.h"
#include "output/text/reuse_profile.h"
#include "profile/demangle.h"
#include "runtime/session/output.h"
#include "runtime/session/session.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* The demangler's stack use grows with the name, and the application's stack may be small. */
enum { LONGEST_MANGLED = 400 };

typedef char *cxa_demangler(const char *mangled, char *buffer, size_t *size, int *status);

struct names {
    const struct mt_profile *profile;
    mt_text module;
    struct mt_elf_symbols symbols;
    const struct mt_elf_symbol *named; /* the symbol whose name `text` is */
    char text[LONGEST_MANGLED];
};

/* The application's own, if it has a C++ run time at all. */
static cxa_demangler *find_demangler(void)
{
    void *found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *private_copy = found ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    if (private_copy)
        found = dlsym(private_copy, "__cxa_demangle");
    dlerror();
    return (cxa_demangler *)found;
}

static void drop_parameters(char *name)
{
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

static void open_module(struct names *names, mt_text module)
{

    mt_elf_symbols_close(&names->symbols);
    mt_functions_open(&names->symbols, names->profile, module);
    names->module = module;
    names->named = NULL;
}

static char *decode_cxx(const char *mangled, bool with_arguments)
{
    cxa_demangler *demangle = strlen(mangled) < LONGEST_MANGLED ? find_demangler() : NULL;
    char *plain = demangle ? demangle(mangled, NULL, NULL, NULL) : NULL;
    if (plain && !with_arguments)
        drop_parameters(plain);
    return plain;
}

static void spell(struct names *names, const char *symbol)
{
    char *plain = mt_demangle(symbol, MT_DEMANGLE_NAMES, decode_cxx);
    mt_format(names->text, sizeof names->text, "%s", plain ? plain : symbol);
    free(plain);
}

static const char *function_name(void *state, mt_text module, uint64_t offset)
{
    struct names *names = state;
    if (!module)
        return "(code in no file)";
    if (module != names->module)
        open_module(names, module);
    const struct mt_elf_symbol *symbol = mt_elf_symbols_find(&names->symbols, offset);
    const char *path = mt_profile_string(names->profile, module), *slash = strrchr(path, '/');
    if (!symbol)
        mt_format(names->text, sizeof names->text, "(%s)", slash ? slash + 1 : path);
    else if (symbol != names->named)
        spell(names, symbol->name);
    names->named = symbol;
    return names->text;
}

static void print(FILE *stream, const void *profile)
{
    struct names names = {.profile = profile};
    mt_print_reuse_profile(stream, profile, &(struct mt_namer){function_name, &names});
    mt_elf_symbols_close(&names.symbols);
}

static void write_report(const struct mt_outcome *outcome)
{
    if (outcome->job && mt_settings.source != MT_SOURCE_NONE)
        mt_output_text(print, outcome->job, "reuse_profile.%s", mt_session.identity.job);
}

MT_MODULE(reuse_report) = {.write = write_report};
