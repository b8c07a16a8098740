"""Writes the manual pages from the programs' own --help, so that the two cannot disagree.

Usage: write_pages.py VERSION FOLDER PROGRAM...
"""
import re
import subprocess
import sys
from pathlib import Path

HEADING = re.compile(r"[A-Z][A-Za-z ]*:")
ITEM = re.compile(r" {2,6}(\S.*?) {2,}(\S.*)")


def output(*command: str) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def escaped(text: str) -> str:
    text = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return r"\&" + text if text.startswith(".") else text


def sections(help_text: str) -> dict[str, list[str]]:
    """The lines under each heading. Usage is the synopsis, and the text after it describes."""
    found: dict[str, list[str]] = {"Synopsis": [], "Description": []}
    lines = found["Description"]
    for line in help_text.splitlines():
        if line.startswith("Usage:") or (line.startswith(" ") and not found["Description"]):
            found["Synopsis"].append(line.removeprefix("Usage:").strip())
        elif HEADING.fullmatch(line):
            lines = found.setdefault(line[:-1], [])
        else:
            lines.append(line)
    return found


def formatted(title: str, lines: list[str]) -> list[str]:
    text = "\n".join(lines).strip("\n").splitlines()
    roff = [f".SH {title.upper()}"]
    if title in ("Synopsis", "Example", "Examples",  "Environment"):
        return [*roff, ".nf", *(escaped(line.removeprefix("  ")) for line in text), ".fi"]
    for line in text:
        if item := ITEM.fullmatch(line):
            roff += [".TP", rf"\fB{escaped(item[1])}\fR", escaped(item[2])]
        else:
            roff.append(escaped(line.strip()) or ".PP")
    return roff


def write_page(path: Path, version: str, parts: dict[str, list[str]], related: list[str]) -> None:
    summary = re.split(r"[.:](?: |$)", " ".join(parts["Description"]).strip())[0]
    roff = [f'.TH {path.stem.upper()} 1 "" "memtrace {version}" "User Commands"', ".nh", ".ad l",
            ".SH NAME", rf"{escaped(path.stem)} \- {escaped(summary[:1].lower() + summary[1:])}"]
    for title, lines in parts.items():
        roff += formatted(title, lines)
    others = ", ".join(rf"\fB{escaped(name)}\fR(1)" for name in related if name != path.stem)
    roff += [".SH SEE ALSO", others, ".PP", "The manual is installed in share/doc/memtrace."]
    path.write_text("\n".join(roff) + "\n")


def pages_of(program: str) -> dict[str, dict[str, list[str]]]:
    name, own = Path(program).name, sections(output(program, "--help"))
    pages = {name: own}
    for command in (line.split()[0] for line in own.get("Commands", []) if line):
        pages[f"{name}-{command}"] = sections(output(program, command, "--help"))
        if command == "settings":
            pages[f"{name}-{command}"]["Environment"] = output(program, command).splitlines()[1:]
    return pages


def main(version: str, folder: str, *programs: str) -> None:
    pages = {name: parts for program in programs for name, parts in pages_of(program).items()}
    for name, parts in pages.items():
        related = list(pages) if name == "memtrace" else [Path(p).name for p in programs]
        write_page(Path(folder, f"{name}.1"), version, parts, related)


if __name__ == "__main__":
    main(*sys.argv[1:])
