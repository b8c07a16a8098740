"""What the installed MPI offers: the prototypes in its header and the symbols in its libraries."""
import re
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Sequence

C_PROBE = "#include <mpi.h>\nint main(void) { return PMPI_Finalize(); }\n"
FORTRAN_PROBE = "call MPI_Finalize(i)\nend\n"
PROTOTYPE = re.compile(r"\b(\w+[\s*]+)(MPIX?_[A-Z]\w*)\s*\(([^()]*)\)")
TYPE_WORDS = {"void", "char", "int", "long", "unsigned", "double", "const"}


class Parameter(NamedTuple):
    type: str  # such as "const int *"
    dimensions: str  # such as "[][3]"

    @property
    def base(self) -> str:
        return re.sub(r"\bconst\b|[* ]", "", self.type)

    @property
    def indirection(self) -> int:
        return self.type.count("*") + self.dimensions.count("[")


class Prototype(NamedTuple):
    name: str
    result: str
    parameters: List[Parameter]
    variadic: bool


class Symbol(NamedTuple):
    library: Path
    is_function: bool


def output_of(command: Sequence[str]) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE,
                          universal_newlines=True).stdout


def parse_parameter(text: str) -> Parameter:
    """Drops the parameter's name, which some headers leave out."""
    declarator, bracket, dimensions = text.partition("[")
    words = re.findall(r"\w+|\*", declarator)
    named = len([word for word in words if word not in ("const", "*")]) > 1
    if named and words[-1] not in TYPE_WORDS and words[-1] != "*":
        words.pop()
    return Parameter(" ".join(words), bracket + dimensions.strip())


def parse_prototypes(header: str) -> Dict[str, Prototype]:
    prototypes = {}
    for result, name, inside in PROTOTYPE.findall(header):
        texts = [text.strip() for text in inside.split(",")]
        parameters = [parse_parameter(text) for text in texts if text not in ("", "void", "...")]
        prototypes[name] = Prototype(name, result.strip(), parameters, "..." in texts)
    return prototypes


def read_prototypes(compiler: str, header: Path) -> Dict[str, Prototype]:
    text = output_of([*shlex.split(compiler), "-E", "-P", "-x", "c", str(header)])
    return parse_prototypes(text)


def linked_libraries(compiler: str, file_name: str, source: str) -> List[Path]:
    """Every shared library that the compiler wrapper gives a program."""
    with tempfile.TemporaryDirectory() as folder:
        path, program = Path(folder, file_name), str(Path(folder, "probe"))
        path.write_text(source)
        output_of([*shlex.split(compiler), "-Wl,--no-as-needed", str(path), "-o", program])
        return [Path(found) for found in re.findall(r"=> (/.*) \(0x", output_of(["ldd", program]))]


def read_symbols(libraries: Sequence[Path]) -> Dict[str, Symbol]:
    """The exported names that start with mpi or pmpi, in any case."""
    symbols: Dict[str, Symbol] = {}
    for library in libraries:
        listing = output_of(["nm", "--dynamic", "--defined-only", str(library)])
        for kind, name in re.findall(r"^\w+ (\w) (p?mpi\w+)", listing, re.M | re.I):
            symbols.setdefault(name, Symbol(library, kind in "TW"))
    return symbols


def c_symbols(compiler: str) -> Dict[str, Symbol]:
    return read_symbols(linked_libraries(compiler, "probe.c", C_PROBE))


def fortran_symbols(compiler: Optional[str]) -> Dict[str, Symbol]:
    return read_symbols(linked_libraries(compiler, "probe.f90", FORTRAN_PROBE)) if compiler else {}
