#include "bfdprof/symbols/demangle.h"

#include <bfd.h>
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From libiberty's demangle.h, which binutils-dev does not install. */
enum { DMGL_PARAMS = 1 << 0, DMGL_ANSI = 1 << 1, DMGL_RET_DROP = 1 << 6 };

static const char *const copy_suffixes[] = {".cold",  ".constprop.", ".isra.",      ".part.",
                                            ".llvm.", ".lto_priv.",  ".localalias", "@"};

/* PREFIX module SEPARATOR procedure SUFFIX. Fortran names are in lower case. */
static const struct {
    const char *prefix, *separator, *suffix;
} fortran_schemes[] = {{"__", "_MOD_", ""}, {"_QM", "P", ""}, {"", "_mp_", "_"}};

static void drop_copy_suffixes(char *name)
{
    for (size_t i = 0; *name && i < MT_LENGTH(copy_suffixes); i++) {
        char *suffix = strstr(name + 1, copy_suffixes[i]);
        if (suffix)
            *suffix = '\0';
    }
}

static char *demangle_fortran(const char *name)
{
    for (size_t i = 0; i < MT_LENGTH(fortran_schemes); i++) {
        const char *prefix = fortran_schemes[i].prefix, *suffix = fortran_schemes[i].suffix;
        if (strncmp(name, prefix, strlen(prefix)) != 0)
            continue;
        const char *module = name + strlen(prefix);
        const char *separator = strstr(module, fortran_schemes[i].separator);
        if (!separator || !islower((unsigned char)*module))
            continue;
        const char *procedure = separator + strlen(fortran_schemes[i].separator);
        int length = (int)strlen(procedure) - (int)strlen(suffix);
        char *result;
        if (length > 0 && strcmp(procedure + length, suffix) == 0 &&
            asprintf(&result, "%.*s::%.*s", (int)(separator - module), module, length, procedure) >
                0)
            return result;
    }
    return NULL;
}

char *mt_demangle(const char *name, enum mt_demangling demangling)
{
    char *whole = strdup(name);
    if (!whole || demangling == MT_DEMANGLE_OFF)
        return whole;
    drop_copy_suffixes(whole);
    size_t stem_length = strcspn(whole, ".");
    char *stem = strndup(whole, stem_length), *plain = NULL, *result;
    int style = DMGL_ANSI | (demangling == MT_DEMANGLE_ARGUMENTS ? DMGL_PARAMS | DMGL_RET_DROP : 0);
    if (stem)
        plain =
            strncmp(stem, "_Z", 2) == 0 ? bfd_demangle(NULL, stem, style) : demangle_fortran(stem);
    if (plain && asprintf(&result, "%s%s", plain, whole + stem_length) > 0) {
        free(whole);
        whole = result;
    }
    free(plain);
    free(stem);
    return whole;
}
