AC_INIT([memtrace], [1.0.0])
AC_CONFIG_SRCDIR([src/include/memtrace.h])
AC_CONFIG_HEADERS([config.h:src/config.h.in])

dnl MT_FEATURE(name, NAME, purpose, Debian package, test that sets mt_found=yes and NAME_LIBS)
dnl An optional dependency: --with-name[=DIR] insists on it, --without-name leaves it out.
AC_DEFUN([MT_FEATURE], [
  AC_ARG_WITH([$1], [AS_HELP_STRING([--with-$1@<:@=DIR@:>@], [$3 (default: if found)])],
              [], [with_$1=auto])
  mt_found=no
  AS_CASE([$with_$1], [auto|yes|no], [],
          [mt_use_prefix "$with_$1"])
  AS_IF([test "$with_$1" != no], [$5])
  AS_IF([test $mt_found = yes],
        [AC_DEFINE([HAVE_$2], [1], [$3]) mt_state=on],
        [test "$with_$1" = no], [mt_state="off (--without-$1)"],
        [test "$with_$1" = auto], [mt_state="off (needs $4)"],
        [AC_MSG_ERROR([--with-$1 was asked for, but it needs $4])])
  AS_IF([test $mt_found = no], [$2_LIBS=])
  AC_SUBST([HAVE_$2], [$mt_found])
  AC_SUBST([$2_LIBS])
  mt_row "$3" "$mt_state"
])
dnl MT_LIBRARY(NAME, header, library, function, [further libraries])
AC_DEFUN([MT_LIBRARY], [
  AC_CHECK_HEADER([$2], [AC_CHECK_LIB([$3], [$4], [mt_found=yes $1_LIBS="-l$3 $5"], [], [$5])])
])
mt_use_prefix() {
  CPPFLAGS="$CPPFLAGS -I$[1]/include"
  for mt_folder in "$[1]/lib64" "$[1]/lib"; do
    AS_IF([test -d "$mt_folder"], [LDFLAGS="$LDFLAGS -L$mt_folder -Wl,-rpath,$mt_folder"])
  done
}
mt_table=
mt_row() {
  mt_table="$mt_table$(printf '\n  %-44s %s' "$[1]" "$[2]")"
}

AC_PROG_CC
AC_CHECK_PROGS([PYTHON], [python3])
AS_IF([test -z "$PYTHON"], [AC_MSG_ERROR([python3 is needed to generate the MPI wrappers])])

AC_ARG_VAR([MPICC], [MPI C compiler wrapper, for the tests; the library serves any MPI])
AC_ARG_VAR([MPIFC], [MPI Fortran compiler wrapper (default: the one beside MPICC)])
AC_ARG_VAR([MPIRUN], [MPI launcher, for the tests (default: the one beside MPICC)])
AC_ARG_WITH([mpicc], [AS_HELP_STRING([--with-mpicc=CMD], [the same as MPICC=CMD])],
            [MPICC=$withval])
: "${MPICC:=mpicc}"
dnl Each vendor names its wrappers in its own way. A suffix, as in mpicc.mpich, is kept.
mt_wrapper=${MPICC%% *}
AS_CASE([$(basename "$mt_wrapper")],
        [mpiicx*], [set mpiicx mpiifx mpiicpx mpirun],
        [mpiicc*], [set mpiicc mpiifort mpiicpc mpirun],
        [mpigcc*], [set mpigcc mpif90 mpigxx mpirun],
        [mpifcc*], [set mpifcc mpifrt mpiFCC mpiexec],
        [mpixlc*], [set mpixlc mpixlf mpixlC mpirun],
        [cc], [set cc ftn CC ''],
        [set mpicc mpif90 mpicxx mpirun])
mt_c_name=$[1] mt_fortran_name=$[2] mt_cxx_name=$[3] mt_launcher_name=$[4]
mt_beside() {
  printf '%s\n' "$mt_wrapper" | sed "s,$mt_c_name\(@<:@^/@:>@*\)\$,$[1]\1,"
}
AS_IF([test -z "$mt_launcher_name"], [: "${MPIRUN:=srun}"])
: "${MPIFC:=$(mt_beside "$mt_fortran_name")}" "${MPIRUN:=$(mt_beside "$mt_launcher_name")}"
AC_SUBST([MPICXX], [$(mt_beside "$mt_cxx_name")])
mt_cc=$CC CC=$MPICC
AC_MSG_CHECKING([whether $MPICC builds MPI programs])
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <mpi.h>]], [[return PMPI_Finalize();]])],
               [AC_MSG_RESULT([yes])],
               [AC_MSG_RESULT([no])])
CC=$mt_cc
mt_row "MPI profile" "on (any MPI)"

MT_FEATURE([fortran], [FORTRAN], [Fortran module], [gfortran and MPI's mpif90], [
  AC_MSG_CHECKING([whether $MPIFC builds MPI programs])
  printf 'call MPI_Finalize(i)\nend\n' >conftest.f90
  AS_IF([$MPIFC conftest.f90 -o conftest >&AS_MESSAGE_LOG_FD 2>&1], [mt_found=yes])
  AC_MSG_RESULT([$mt_found])])
MT_FEATURE([zydis], [ZYDIS], [memory tracer], [an x86-64 CPU and Zydis 4 or later: libzydis-dev, or see docs/user/install.md], [
  AC_CHECK_DECL([__x86_64__],
                [MT_LIBRARY([ZYDIS], [Zydis/Zydis.h], [Zydis], [ZydisDecoderDecodeFull])])])
MT_FEATURE([papi], [PAPI], [PAPI counters], [libpapi-dev],
           [AC_CHECK_HEADER([papi.h], [mt_found=yes])])
MT_FEATURE([libipt], [LIBIPT], [Intel PT source], [libipt-dev],
           [MT_LIBRARY([LIBIPT], [intel-pt.h], [ipt], [pt_pkt_alloc_decoder])])
AC_ARG_WITH([cuda], [AS_HELP_STRING([--with-cuda=DIR], [the same as --with-nvtx=DIR])],
            [with_nvtx=$withval])
MT_FEATURE([nvtx], [NVTX], [NVTX ranges], [nvtx3/nvToolsExt.h], [
  mt_cuda=${CUDA_HOME:-/usr/local/cuda}/include
  AS_IF([test -d "$mt_cuda/nvtx3"], [CPPFLAGS="$CPPFLAGS -idirafter $mt_cuda"])
  AC_CHECK_HEADER([nvtx3/nvToolsExt.h], [mt_found=yes])])
AC_ARG_WITH([elfutils], [AS_HELP_STRING([--with-elfutils=DIR], [where libdw is installed])],
            [AS_CASE([$withval], [yes|no], [], [mt_use_prefix "$withval"])])
dnl A static libbfd does not record what it needs, and that differs from release to release.
dnl It may also not have been compiled for position-independent programs.
MT_FEATURE([binutils], [BINUTILS], [source lines and disassembly], [binutils-dev and libdw-dev], [
  AC_MSG_CHECKING([how to link libbfd and libdw])
  mt_libs=$LIBS
  for mt_more in '' ' -liberty -ldl' ' -liberty -ldl -no-pie' ' -lsframe -liberty -ldl' \
      ' -lsframe -liberty -lzstd -ldl'; do
    LIBS="-lopcodes -lbfd$mt_more -ldw -lelf -lz"
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <string.h>
                                      #include <dis-asm.h>
                                      #include <elfutils/libdwfl.h>
                                      #include <zlib.h>]],
                                    [[return !disassembler(0, 0, 0, bfd_openr("", 0)) || !dwfl_begin(0);]])],
                   [mt_found=yes BINUTILS_LIBS=$LIBS; break])
  done
  LIBS=$mt_libs
  AC_MSG_RESULT([${BINUTILS_LIBS:-not found}])])
AC_CHECK_MEMBERS([disassemble_info.fprintf_styled_func], [], [], [[#include <dis-asm.h>]])
MT_FEATURE([jansson], [JANSSON], [JSON and HTML reports], [libjansson-dev],
           [MT_LIBRARY([JANSSON], [jansson.h], [jansson], [json_dumpf])])
MT_FEATURE([hwloc], [HWLOC], [topology in the Mitos export], [libhwloc-dev],
           [MT_LIBRARY([HWLOC], [hwloc.h], [hwloc], [hwloc_topology_export_xml])])
AS_IF([test $HAVE_BINUTILS$HAVE_JANSSON = yesyes], [HAVE_TOOLS=yes mt_state=on],
      [HAVE_TOOLS=no mt_state="off (needs binutils-dev, libdw-dev and libjansson-dev)"])
AC_SUBST([HAVE_TOOLS])
mt_row "memtrace, bfdprof and annotate_objdump" "$mt_state"

dnl mpitrace's flags for parts that are always built here.
AC_ARG_WITH([locks], [AS_HELP_STRING([--with-locks], [accepted: memtrace is always thread-safe])])
AC_ARG_WITH([libunwind], [AS_HELP_STRING([--with-libunwind], [accepted: call paths need no library])])
AC_ARG_WITH([vprof], [AS_HELP_STRING([--with-vprof], [accepted: vprof is always built])])
AC_ARG_WITH([hpm], [AS_HELP_STRING([--with-hpm=core|uncore], [insist on PAPI; both kinds are built])],
            [AS_IF([test "$withval" != no && test $HAVE_PAPI = no],
                   [AC_MSG_ERROR([--with-hpm was asked for, but it needs libpapi-dev])])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make warnings errors])],
              [AS_IF([test "$enableval" = yes], [WERROR=-Werror])])
AC_SUBST([WERROR])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
printf '\n%s, to be installed in %s:%s\n' "$PACKAGE_STRING" "$prefix" "$mt_table"
