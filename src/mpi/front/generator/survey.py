"""Adds the routines of an installed MPI to routines.table. The build does not run this."""
import argparse
import re
import shlex
import subprocess
import sys
from typing import Dict, List, Set

import table
from table import Routine

# Old binaries still call the routines that MPI-3 removed, so Open MPI is asked to declare them.
HEADER = """#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif
"""
# MPI knows its predefined callbacks by their addresses, so those must stay its own.
CALLBACK = re.compile(r"_fn(_null)?(_c)?(_f|_f08)?_*$", re.I)


def output_of(command: List[str], given: str = "") -> str:
    return subprocess.run(command, check=True, input=given, stdout=subprocess.PIPE,
                          universal_newlines=True).stdout


def exported_functions(libraries: List[str]) -> Set[str]:
    listing = output_of(["nm", "--dynamic", "--defined-only", *libraries])
    names = re.findall(r"^\w+ [TW] (mpix?_\w+)", listing, re.M | re.I)
    return {name for name in names if not CALLBACK.search(name)}


def add(routines: Dict[str, Routine], declared: Dict[str, Routine], exported: Set[str]) -> Set[str]:
    """Returns the exported names that belong to no routine. A prototype already known stays."""
    left = set(exported)
    for name, routine in {**declared, **routines}.items():
        if name in declared and len(declared[name].parameters) != len(routine.parameters):
            sys.exit(f"{name} has other parameters in this MPI than in the table")
        forms = {form for form in table.FORMS if exported.intersection(routine.names(form))}
        if forms:
            routines[name] = routine._replace(forms=routine.forms | forms)
        for form in forms:
            left.difference_update(routine.names(form))
    return left


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpicc", help="without it, only routines already known gain names")
    parser.add_argument("library", nargs="+", help="the MPI's shared libraries, C and Fortran")
    options = parser.parse_args()
    routines = table.read()
    header = output_of([*shlex.split(options.mpicc), "-E", "-P", "-x", "c", "-"],
                       HEADER) if options.mpicc else ""
    declared = {name: routine for name, routine in table.parse_prototypes(header).items()
                if not name.isupper()}
    for name in sorted(add(routines, declared, exported_functions(options.library))):
        print(f"{name} has no prototype, and will not be counted")
    table.write(routines)


if __name__ == "__main__":
    main()
