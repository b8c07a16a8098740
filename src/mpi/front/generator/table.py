"""Reads and writes src/mpi/abi/routines.table, whose opening comment gives the notation."""
import re
from pathlib import Path
from typing import Dict, FrozenSet, List, NamedTuple

PATH = Path(__file__).resolve().parents[2] / "abi" / "routines.table"
PROTOTYPE = re.compile(r"\b(\w+[\s*]+)(MPIX?_[A-Z]\w*)\s*\(([^()]*)\)")
TYPE_WORDS = {"void", "char", "int", "long", "unsigned", "double", "const"}

SIZEOF_TYPES = ("character logical int8 int16 int32 int64 int128 real16 real32 real64 real128 "
                "complex16 complex32 complex64 complex128").split()
SIZEOF_RANKS = ["scalar", *(f"r{rank}" for rank in range(1, 16))]


class Form(NamedTuple):
    """The names under which a routine is exported for one binding."""
    binding: str
    patterns: List[str]  # {c} is the C name; {small} is {lower} without the _c of a large count


FORMS = {
    "c": Form("MT_MPI_C", ["{c}"]),
    "f77": Form("MT_MPI_FORTRAN", ["{lower}_", "{lower}", "{lower}__", "{upper}"]),
    "cptr": Form("MT_MPI_FORTRAN",
                 ["{lower}_cptr_", "{lower}_cptr", "{lower}_cptr__", "{upper}_CPTR"]),
    "f90": Form("MT_MPI_FORTRAN", ["{lower}_f90_", "{lower}_f90", "{lower}_f90__", "{upper}_F90"]),
    "bound": Form("MT_MPI_FORTRAN", ["{c}_f", "{c}_f08"]),
    "bound_cptr": Form("MT_MPI_FORTRAN", ["{c}_cptr_f", "{c}_cptr_f08"]),
    "by_type": Form("MT_MPI_FORTRAN", [f"{{lower}}_{name}_{rank}_" for name in SIZEOF_TYPES
                                       for rank in SIZEOF_RANKS]),
    "f08": Form("MT_MPI_F08", ["{lower}_f08_"]),
    "f08_large": Form("MT_MPI_F08", ["{small}_f08_large_"]),
    "f08ts": Form("MT_MPI_F08_DESCRIPTORS", ["{lower}_f08ts_"]),
    "f08ts_large": Form("MT_MPI_F08_DESCRIPTORS", ["{small}_f08ts_large_"]),
}


class Parameter(NamedTuple):
    type: str  # such as "const int *"
    dimensions: str  # such as "[][3]"

    @property
    def base(self) -> str:
        return re.sub(r"\bconst\b|[* ]", "", self.type)

    @property
    def indirection(self) -> int:
        return self.type.count("*") + self.dimensions.count("[")


class Routine(NamedTuple):
    name: str
    result: str
    parameters: List[Parameter]
    variadic: bool
    forms: FrozenSet[str] = frozenset()

    def names(self, form: str) -> List[str]:
        lower = self.name.lower()
        if form.endswith("_large") and not lower.endswith("_c"):
            return []
        return [pattern.format(c=self.name, lower=lower, upper=lower.upper(), small=lower[:-2])
                for pattern in FORMS[form].patterns]


def parse_parameter(text: str) -> Parameter:
    """Drops the parameter's name, which some headers leave out."""
    declarator, bracket, dimensions = text.partition("[")
    words = re.findall(r"\w+|\*", declarator)
    named = len([word for word in words if word not in ("const", "*")]) > 1
    if named and words[-1] not in TYPE_WORDS and words[-1] != "*":
        words.pop()
    return Parameter(" ".join(words), bracket + dimensions.strip())


def parse_prototypes(text: str) -> Dict[str, Routine]:
    routines = {}
    for result, name, inside in PROTOTYPE.findall(text):
        texts = [each.strip() for each in inside.split(",")]
        parameters = [parse_parameter(each) for each in texts if each not in ("", "void", "...")]
        routines[name] = Routine(name, result.strip(), parameters, "..." in texts)
    return routines


def read() -> Dict[str, Routine]:
    routines = {}
    for line in re.findall(r"(?m)^[^#\n].*", PATH.read_text()):
        prototype, _, forms = line.partition(";")
        (routine,) = parse_prototypes(prototype).values()
        routines[routine.name] = routine._replace(forms=frozenset(forms.split()))
    return routines


def write(routines: Dict[str, Routine]) -> None:
    """Replaces the table's rows, and keeps its comment."""
    lines = re.findall(r"(?m)^#.*", PATH.read_text())
    for name, routine in sorted(routines.items()):
        parameters = [p.type + p.dimensions for p in routine.parameters]
        inside = ", ".join(parameters + ["..."] * routine.variadic) or "void"
        forms = " ".join(form for form in FORMS if form in routine.forms)
        lines.append(f"{routine.result} {name}({inside}); {forms}")
    PATH.write_text("\n".join(lines) + "\n")
