#include "tools/view/owner.h"

#include "tools/cli/cli.h"

#include <fnmatch.h>

/* Shell patterns, ended by NULL, for what one owner's code is called. */
struct owner_patterns {
    enum mt_owner owner;
    const char *const *patterns;
};
#define PATTERNS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const struct owner_patterns by_module[] = {
    {MT_OWNER_MEMTRACE, PATTERNS("libmemtrace*.so*", "libmpitrace*.so*", "libhpmprof*.so*",
                                 "libmpihpm*.so*", "libmitos*.so*")},
    {MT_OWNER_MPI,
     PATTERNS("libmpi.so*", "libmpi_*.so*", "libmpich*.so*", "libmpifort*.so*", "libmpicxx*.so*",
              "libopen-pal*.so*", "libopen-rte*.so*", "mca_*.so", "libmca_*.so*", "libpmi*.so*",
              "libuc[cmpst].so*", "libuct_*.so*", "libfabric.so*", "lib*-fi.so*", "libpsm2.so*",
              "libibverbs.so*", "libmlx[45]*.so*", "libhcoll.so*", "libevent_*.so*")},
    {MT_OWNER_OPENMP,
     PATTERNS("libgomp[.-]*", "libomp[.-]*", "libiomp5.so*", "libnvomp.so*", "libcraymp.so*")},
    {MT_OWNER_LANGUAGE,
     PATTERNS("[[]vdso]", "linux-vdso*", "ld-linux*.so*", "ld-2.*.so", "libc.so*", "libc-2.*.so",
              "libm.so*", "libm-2.*.so", "libmvec[.-]*", "libpthread[.-]*", "libdl[.-]*",
              "librt[.-]*", "libgcc_s[.-]*", "libatomic.so*", "libstdc++.so*", "libc++*.so*",
              "libunwind*.so*", "libgfortran[.-]*", "libquadmath[.-]*", "libifcore*.so*",
              "libifport.so*", "libimf.so*", "libsvml.so*", "libintlc.so*", "libirc.so*",
              "libflang*.so*", "libFortranRuntime.so*", "libnvf.so*", "libnvc.so*",
              "libnvcpumath.so*")},
};

static const struct owner_patterns by_file[] = {
    {MT_OWNER_MPI, PATTERNS("*/mpi.h", "*/mpicxx.h", "*/ompi/mpi/cxx/*")},
    /* Compilers keep their own headers, such as the intrinsics, in the last three. */
    {MT_OWNER_LANGUAGE,
     PATTERNS("/usr/include/*", "/usr/local/include/*", "*/sysroot/usr/include/*",
              "*/include/c++/*", "*/lib*/gcc/*/include*/*", "*/lib*/clang/*/include/*",
              "*/oneapi/compiler/*/include/*")},
};

static const struct owner_patterns by_function[] = {
    {MT_OWNER_MPI, PATTERNS("MPI_*", "PMPI_*", "MPI[DLRU]_*", "MPIDI_*", "ompi_*", "opal_*")},
    {MT_OWNER_OPENMP, PATTERNS("GOMP_*", "gomp_*", "__kmp*")},
    {MT_OWNER_LANGUAGE, PATTERNS("[[]PLT]", "_start", "__libc_*", "std::*", "__gnu_cxx::*",
                                 "__cxa_*", "operator new*", "operator delete*", "_gfortran*",
                                 "_FortranA*", "__intel_*", "_intel_fast_*", "__svml_*")},
};

static enum mt_owner first_match(const struct owner_patterns *owners, size_t count,
                                 const char *text)
{
    for (size_t i = 0; text && i < count; i++)
        for (const char *const *pattern = owners[i].patterns; *pattern; pattern++)
            if (fnmatch(*pattern, text, 0) == 0)
                return owners[i].owner;
    return MT_OWNER_USER;
}

enum mt_owner mt_module_owner(const char *module)
{
    return first_match(by_module, MT_LENGTH(by_module), mt_base_name(module));
}

enum mt_owner mt_frame_owner(const struct mt_frame *frame)
{
    return frame->file ? first_match(by_file, MT_LENGTH(by_file), frame->file)
                       : first_match(by_function, MT_LENGTH(by_function), frame->function);
}

const char *mt_owner_name(enum mt_owner owner)
{
    static const char *const names[] = {"the program", "language runtime", "OpenMP runtime",
                                        "MPI library", "memtrace"};
    return names[owner];
}

bool mt_is_system_module(const char *module)
{
    return fnmatch("/lib*/*", module, 0) == 0 || fnmatch("/usr/lib*/*", module, 0) == 0;
}
