# Build it from an unpacked `make dist` tarball or a clean checkout:
#   ZYDIS_SOURCE=/path/to/zydis rattler-build build -c conda-forge -r src/install/packages/conda
# conda-forge has no Zydis, so a checkout of it is built into the package (docs/user/install.md).
package:
  name: memtrace
  version: 1.0.0

source:
  - path: ../../../..
  - if: x86_64
    then:
      path: ${{ env.get("ZYDIS_SOURCE") }}
      target_directory: zydis

build:
  number: 0
  skip: not linux
  script:
    - if: x86_64
      then: src/install/packages/build-zydis zydis zydis/built
    # libbfd comes with the compiler, as a static library.
    - mkdir -p bfd/include bfd/lib
    - cp "$BUILD_PREFIX"/include/{ansidecl,bfd*,diagnostics,dis-asm,symcat}.h bfd/include
    - find "$BUILD_PREFIX" -regex '.*/lib\(bfd\|opcodes\|sframe\|iberty\)\.a' -exec cp -f {} bfd/lib \;
    - >-
      ./configure --prefix="$PREFIX" --with-binutils --with-jansson --without-fortran
      MPICC=false PYTHON=python3
      CPPFLAGS="$CPPFLAGS -I$PWD/bfd/include -I$PWD/zydis/built/include -DZYDIS_STATIC_BUILD"
      LDFLAGS="$LDFLAGS -L$PWD/bfd/lib -L$PWD/zydis/built/lib"
    - make -j "$CPU_COUNT" install
    # A static library links only with the glibc that it was compiled for.
    - rm "$PREFIX/lib/libmemtrace.a"

requirements:
  build:
    - gcc_${{ target_platform }} 8.*
    - sysroot_${{ target_platform }} 2.28.*
    - make
    - python
  host:
    - elfutils
    - jansson
    - zlib

tests:
  - script:
      - memtrace run --overhead 50 bash -c 'for ((i = 0; i < 100000; i++)); do :; done'
      - memtrace report

about:
  summary: Explains the time, waits and memory behaviour of unmodified MPI jobs
  # The programs hold libbfd. The libraries, which run inside a job, are under the MIT licence alone.
  license: MIT AND GPL-3.0-or-later
  license_file: LICENSE
