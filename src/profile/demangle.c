#include "profile/demangle.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* PREFIX module SEPARATOR procedure SUFFIX. Fortran names are in lower case. */
static const struct {
    const char *prefix, *separator, *suffix;
} fortran_schemes[] = {
    {"__", "_MOD_", ""}, /* gfortran */
    {"_QM", "P", ""},    /* flang */
    {"", "_mp_", "_"},   /* Intel */
};

/* What compilers and linkers add to the name of a function, for code that they derive from it. */
static const char *const suffixes[] = {
    ".cold",    ".constprop.",  ".isra.", ".part.",        ".llvm.",    ".lto_priv.", ".localalias",
    ".__uniq.", ".specialized", "._omp_", ".omp_outlined", ".DIR.OMP.", ".extracted", "@"};

size_t mt_symbol_stem_length(const char *symbol)
{
    size_t length = strlen(symbol);
    for (size_t i = 0; length && i < MT_LENGTH(suffixes); i++) {
        const char *suffix = strstr(symbol + 1, suffixes[i]);
        length = suffix ? MT_MIN(length, (size_t)(suffix - symbol)) : length;
    }
    size_t digits = length;
    while (digits && isdigit((unsigned char)symbol[digits - 1]))
        digits--;
    return digits < length && digits > 1 && symbol[digits - 1] == '.' ? digits - 1 : length;
}

bool mt_is_openmp_body(const char *symbol)
{
    return strstr(symbol, "._omp_fn.") || strstr(symbol, ".omp_outlined") ||
           strstr(symbol, ".omp_task_entry") || strstr(symbol, ".DIR.OMP.");
}

bool mt_looks_like_fortran(const char *symbol)
{
    size_t length = mt_symbol_stem_length(symbol);
    return length > 1 && islower((unsigned char)*symbol) && symbol[length - 1] == '_' &&
           strspn(symbol, "abcdefghijklmnopqrstuvwxyz0123456789_") >= length;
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

char *mt_demangle(const char *symbol, enum mt_demangling demangling, mt_cxx_decoder *decode_cxx)
{
    if (demangling == MT_DEMANGLE_OFF)
        return strdup(symbol);
    char *stem = strndup(symbol, mt_symbol_stem_length(symbol));
    if (!stem)
        return NULL;
    char *plain = strncmp(stem, "_Z", 2) == 0
                      ? decode_cxx(stem, demangling == MT_DEMANGLE_ARGUMENTS)
                      : demangle_fortran(stem);
    if (!plain)
        return stem;
    free(stem);
    return plain;
}
