"""Reads wrappers.rules, whose opening comment gives the notation."""
import re
from typing import Dict, List, NamedTuple, Union

PHASES = ("local", "before", "found", "after", "finally", "measure")


class Statement(NamedTuple):
    phase: str
    code: str
    parameters: Dict[str, Union[int, str]]  # those that the code may name: a position or a type


def statements_of(phase: str, code: str, parameters: Dict[str, Union[int, str]]) -> List[Statement]:
    """A measure runs after the call, unless another thread might free what it reads."""
    if phase != "measure":
        return [Statement(phase, code, parameters)]
    return [Statement("before", f"if (mt_mpi_measures_early(&call)) {code}", parameters),
            Statement("after", f"if (!mt_mpi_concurrent) {code}", parameters),
            Statement("finally", "mt_mpi_measured(&call, error)", {})]


def routines_in(text: str) -> List[str]:
    def all_forms(match: "re.Match[str]") -> str:
        return f"{match[1]} I{match[1].lower()} {match[1]}_init"
    return re.sub(r"\{(\w+)\}", all_forms, text).split()


def parameters_in(text: str) -> Dict[str, Union[int, str]]:
    entries = [entry.strip().partition("=") for entry in text.split(",")]
    return {name: type_name or position for position, (name, _, type_name) in enumerate(entries)
            if name not in ("", "_")}


def parse_rules(text: str) -> Dict[str, List[Statement]]:
    """The statements for each routine, which is named without MPI_."""
    rules: Dict[str, List[Statement]] = {}
    for entry in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*\n", "", text).strip()):
        match = re.fullmatch(r"([\w\s{}]+)\(([\w\s,=*]*)\)\n(.*)", entry, re.S)
        if not match:
            raise ValueError(f"not a rule:\n{entry}")
        for line in re.sub(r"\n {8,}", " ", match[3]).splitlines():
            phase, code = line.split(None, 1)
            if phase not in PHASES:
                raise ValueError(f"not a statement: {line}")
            statements = statements_of(phase, code, parameters_in(match[2]))
            for routine in routines_in(match[1]):
                rules.setdefault(routine, []).extend(statements)
    return rules
