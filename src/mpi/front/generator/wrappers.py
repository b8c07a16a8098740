"""Writes the C and Fortran wrappers of one routine.

A wrapper must pass on the arguments of any ABI, so it takes each as a plain integer or pointer.
"""
import re
from typing import Callable, Dict, List, Optional, Union

from rules import Statement
from table import Parameter, Routine

# For each handle that a rule may name, the function of tally/arguments.h that reads it.
HANDLES = {"MPI_Comm": "comm", "MPI_Datatype": "type", "MPI_Win": "win", "MPI_File": "file",
           "MPI_Op": "op", "MPI_Group": "group", "MPI_Request": "request",
           "MPI_Session": "session"}
INTEGERS = {"int", "MPI_Count", "MPI_Aint", "MPI_Offset"}
COMMUNICATOR, REQUEST = Parameter("MPI_Comm", ""), Parameter("MPI_Request *", "")
# These end in a request and do not make one.
REQUEST_USERS = {"Start", "Startall", "Cancel", "Request_free"}
# These take a communicator, but their result is no error code or they do not return.
UNFOLLOWED = {"Abort", "Comm_c2f", "Comm_toint"}
# The C wrappers of these, which programs call most, hold the usual start and end of a call inline.
INLINED = {"Send", "Isend", "Recv", "Irecv", "Sendrecv", "Wait", "Waitall", "Waitany"}
# Tools give MPI_Pcontrol further arguments. This many fit in registers on every CPU.
VARIADIC_WORDS = 5

Rules = Dict[str, List[Statement]]
Value = Callable[[Parameter, str], str]


def short_name(routine: Routine) -> str:
    return re.sub(r"^MPIX?_|_c$", "", routine.name)


def statements_for(routine: Routine, rules: Rules) -> List[Statement]:
    name, parameters = short_name(routine), routine.parameters
    statements = list(rules.get(name, []))
    if COMMUNICATOR in parameters and name not in UNFOLLOWED and routine.result == "int":
        noted = Statement("before", "if (call.observed) mt_mpi_note_communicator(&call, comm)",
                          {"comm": parameters.index(COMMUNICATOR)})
        statements.insert(0, noted)
    if parameters[-1:] == [REQUEST] and name not in REQUEST_USERS:
        hook = "mt_mpi_new_persistent" if name.endswith("_init") else "mt_mpi_new_request"
        statements.append(Statement("after", f"{hook}(&call, request)",
                                    {"request": len(parameters) - 1}))
    return statements


def position_of(where: Union[int, str], parameters: List[Parameter]) -> int:
    """A type matches with or without indirection, unless it ends in *."""
    if isinstance(where, int):
        return where
    return next(at for at, p in enumerate(parameters)
                if where in (p.base, p.base + "*" * p.indirection))


def c_type(parameter: Parameter) -> str:
    if parameter.base in INTEGERS and parameter.indirection <= 1:
        return parameter.base + " *" * parameter.indirection
    return "void *" if parameter.indirection else "uintptr_t"


def c_value(parameter: Parameter, name: str) -> str:
    if parameter.base == "void":
        return f"({name} == MPI_IN_PLACE)"
    if parameter.base in INTEGERS and parameter.indirection:
        return f"MT_MPI_INTEGERS({name})"
    if parameter.base in HANDLES and parameter.base != "MPI_File" and not parameter.indirection:
        return f"mt_mpi_handle({name})"
    return name


def fortran_value(parameter: Parameter, name: str) -> str:
    if parameter.base == "void":
        return f"mt_mpi_fortran_in_place(&call, {name})"
    if parameter.base == "int" and parameter.dimensions:
        return f"mt_mpi_fortran_integers(&call, {name})"
    if parameter.base in INTEGERS:
        pointer = f"(const {parameter.base} *){name}"
        return f"MT_MPI_INTEGERS({pointer})" if parameter.indirection else f"*{pointer}"
    if parameter.base in HANDLES and not parameter.indirection:
        return f"mt_mpi_{HANDLES[parameter.base]}_at(&call, {name}, 0)"
    return name


def indented(lines: List[str]) -> List[str]:
    return [f"    {line}" for line in lines]


def poll(name: str, binding: str, start: List[str], end: List[str], result: str) -> List[str]:
    """An untimed poll that finds nothing never takes the address of its call, so the compiler need
    not put the call in memory. One that finds something goes on with a copy."""
    fruitless = [*end, "mt_mpi_end(thread);", result]
    copied = ["struct mt_mpi_call call = so_far;", *end,
              "mt_mpi_leave_poll(&call, true, found);", result]
    untimed = [f"MT_MPI_ENTER_UNTIMED_POLL(call, {name}, {binding}, thread);", *start,
               "if (MT_LIKELY(!found && mt_mpi_is_outermost(&call))) {", *indented(fruitless), "}",
               "const struct mt_mpi_call so_far = call;", "{", *indented(copied), "}"]
    return [f"struct mt_mpi_thread *thread = MT_MPI_COUNT_UNTIMED_POLL({name});",
            "if (MT_LIKELY(thread)) {", *indented(untimed), "}",
            f"MT_MPI_ENTER_TIMED_POLL(call, {name}, {binding});", *start, *end,
            "mt_mpi_leave_poll(&call, false, found);", result]


def body(routine: Routine, binding: str, statements: List[Statement], invocation: List[str],
         value: Value, parameters: List[Parameter], result: str) -> List[str]:
    """`result` is the statement that returns."""
    def expand(statement: Statement) -> str:
        def replace(word: "re.Match[str]") -> str:
            if word[0] not in statement.parameters:
                return word[0]
            at = position_of(statement.parameters[word[0]], parameters)
            return value(parameters[at], f"a{at}")
        return re.sub(r"(?<![.\w])\w+", replace, statement.code) + ";"

    def phase(name: str) -> List[str]:
        return [expand(statement) for statement in statements if statement.phase == name]

    after = phase("after")
    if after:
        after = ["if (error == MPI_SUCCESS && call.followed) {", *indented(after), "}"]
    found = [f"bool found = error != MPI_SUCCESS || {test}" for test in phase("found")]
    name = f"MT_{routine.name}"
    start, end = [*phase("before"), *invocation, *found], [*after, *phase("finally")]
    if found:
        return [*phase("local"), *poll(name, binding, start, end, result)]
    enter, leave = "MT_MPI_ENTER", "mt_mpi_leave"
    if binding == "MT_MPI_C" and short_name(routine) in INLINED:
        enter, leave = "MT_MPI_ENTER_INLINE", "mt_mpi_leave_inline"
    if any("found" in statement for statement in phase("finally")):
        start.append("const bool found = true;")
    return [*phase("local"), f"{enter}(call, {name}, {binding});", *start, *end,
            f"{leave}(&call);", result]


def function(head: str, lines: List[str]) -> str:
    return "\n".join([head, "{", *indented(lines), "}", ""])


def result_type(routine: Routine) -> str:
    return routine.result if routine.result in ("int", "double") else "uintptr_t"


def c_wrapper(routine: Routine, rules: Rules, entry: int) -> str:
    """The wrapper has the routine's own name, since that is what a call path shows."""
    types = [c_type(p) for p in routine.parameters]
    called = ", ".join(types + ["..."] * routine.variadic) or "void"
    types += ["uintptr_t"] * VARIADIC_WORDS * routine.variadic
    declared = ", ".join(f"{name} a{i}" for i, name in enumerate(types)) or "void"
    arguments = ", ".join(f"a{i}" for i in range(len(types)))
    kind = result_type(routine)
    result = "error" if kind == "int" else "result"
    call = f"{kind} {result} = (({kind} (*)({called}))mt_mpi_next[{entry}])({arguments});"
    lines = body(routine, "MT_MPI_C", statements_for(routine, rules), [call], c_value,
                 routine.parameters, f"return {result};")
    return function(f"static {kind} {routine.name}({declared})", lines)


def fortran_name(routine: Routine) -> Optional[str]:
    return f"{routine.name.lower()}_" if routine.forms - {"c"} else None


def fortran_wrapper(routine: Routine, rules: Rules) -> str:
    """Every argument, the hidden lengths of strings included, is passed on as one word."""
    parameters = routine.parameters[2:] if routine.name in ("MPI_Init", "MPI_Init_thread") \
        else routine.parameters
    is_function = routine.result != "int"
    words = len(parameters) + (not is_function) + sum(p.base == "char" for p in parameters)
    result = result_type(routine) if is_function else "void"
    declared = ", ".join(f"void *a{i}" for i in range(words)) or "void"
    name = fortran_name(routine)
    arguments = ", ".join(f"a{i}" for i in range(words))
    call = f"((__typeof__({name}) *)mt_mpi_next[entry])({arguments});"
    statements = statements_for(routine, rules)
    invocation = [f"{result} result = {call}" if is_function else call]
    if any(s.phase in ("found", "after") or re.search(r"\berror\b", s.code) for s in statements):
        ierror = f"a{len(parameters)}"
        invocation = ["int64_t omitted = MPI_SUCCESS;",
                      f"{ierror} = {ierror} ? {ierror} : &omitted;",
                      call, f"int error; __builtin_memcpy(&error, {ierror}, sizeof error);"]
    lines = body(routine, "mt_mpi_entries[entry].binding", statements, invocation, fortran_value,
                 parameters, "return result;" if is_function else "return;")
    return function(f"static {result} {name}({declared})",
                    ["const unsigned entry = mt_mpi_entered;", *lines])
