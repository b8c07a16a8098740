"""Spack's recipe for memtrace. docs/user/install.md says how to use it."""
from typing import List

from spack.package import depends_on, license, variant, version, when  # type: ignore
from spack_repo.builtin.build_systems.autotools import AutotoolsPackage  # type: ignore


class Memtrace(AutotoolsPackage):  # type: ignore
    """Explains the time, waits and memory behaviour of unmodified MPI jobs."""

    # There is no public address yet, so it is built from a checkout with `spack dev-build`.
    has_code = False
    license("MIT")
    version("1.0.0")

    variant("papi", default=True, description="Count hardware events through PAPI")
    variant("zydis", default="none", values=str,
            description="The prefix of Zydis, without which memory accesses are not traced")

    # One installation serves every MPI, so it depends on none.
    depends_on("c", type="build")
    depends_on("python@3.8:", type="build")
    depends_on("binutils@2.30: +headers +libiberty libs=shared,static")
    depends_on("elfutils")
    depends_on("hwloc")
    depends_on("jansson")
    depends_on("zlib-api")
    with when("+papi"):
        depends_on("papi")

    def configure_args(self) -> List[str]:
        prefixes = {name: self.spec[name].prefix
                    for name in ("binutils", "elfutils", "hwloc", "jansson", "papi")
                    if name in self.spec}
        if self.spec.variants["zydis"].value != "none":
            prefixes["zydis"] = self.spec.variants["zydis"].value
        return ([f"--with-{name}={prefix}" for name, prefix in prefixes.items()]
                + [f"--without-{name}" for name in ("papi", "zydis") if name not in prefixes]
                + ["--without-fortran", "MPICC=false"])
