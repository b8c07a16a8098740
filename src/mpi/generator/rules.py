"""Reads wrappers.rules, whose opening comment gives the notation."""
import re
from typing import Dict, List, NamedTuple

PHASES = ("local", "before", "after", "finally")


class Statement(NamedTuple):
    phase: str
    code: str
    positions: Dict[str, int]  # of the parameters that the code may name


def parse_rules(text: str) -> Dict[str, List[Statement]]:
    """The statements for each routine, which is named without MPI_."""
    rules: Dict[str, List[Statement]] = {}
    for entry in re.split(r"\n\s*\n", re.sub(r"(?m)^#.*\n", "", text).strip()):
        match = re.fullmatch(r"([\w\s]+)\(([\w\s,]*)\)\n(.*)", entry, re.S)
        if not match:
            raise ValueError(f"not a rule:\n{entry}")
        names = [name.strip() for name in match.group(2).split(",")]
        positions = {name: i for i, name in enumerate(names) if name not in ("", "_")}
        for line in re.sub(r"\n {8,}", " ", match.group(3)).splitlines():
            phase, code = line.split(None, 1)
            if phase not in PHASES:
                raise ValueError(f"not a statement: {line}")
            for routine in match.group(1).split():
                rules.setdefault(routine, []).append(Statement(phase, code, positions))
    return rules
