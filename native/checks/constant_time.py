"""Check that a build of the schemes leaks no secret by branch, address, division or stack.

Each check also runs on a deliberately leaky function, where it must fail.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DIVISION = re.compile(r"^\s*[0-9a-f]+:\s+[isufv]?div", re.MULTILINE)
FUNCTION = re.compile(r"^[0-9a-f]+ <(.+)>:\n((?:.+\n)*)", re.MULTILINE)


def run(*command: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


def failure_of(*command: object) -> str:
    done = run(*command)
    return f"{done.stderr}exit status {done.returncode}" if done.returncode else ""


def branches_and_addresses(program: Path, mode: str) -> str:
    return failure_of("valgrind", "--quiet", "--error-exitcode=1", program, mode)


def divisions(program: Path, mode: str) -> str:
    """Name each function that runs and holds a division instruction, whatever it divides."""
    with tempfile.NamedTemporaryFile("r") as profile:
        options = "--demangle=no", "--compress-strings=no", f"--callgrind-out-file={profile.name}"
        if failure := failure_of("valgrind", "--tool=callgrind", *options, program, mode):
            return failure
        ran = set(re.findall(r"^fn=([^'\n]+)", profile.read(), re.MULTILINE))
    binary = program if mode.startswith("leaky") else program.parents[1] / "libringspark.so"
    listing = run("objdump", "--disassemble", "--no-show-raw-insn", binary).stdout
    used = [each for each in FUNCTION.findall(listing) if each[0] in ran]
    if not any(name in ("main", "rs_kem_decapsulate") for name, _ in used):
        return f"found none of the functions that ran in {binary}"
    return "\n".join(f"a division in {name}" for name, code in used if DIVISION.search(code))


# What is checked, how, the mode to check, and what each leaky mode must be reported with.
CHECKS: list[tuple[str, Callable[[Path, str], str], str, dict[str, str]]] = [
    (
        "no branch or address depends on a secret",
        branches_and_addresses,
        "secrets",
        {"leaky-branch": "leak_by_branch", "leaky-address": "leak_by_address"},
    ),
    ("no function divides", divisions, "secrets", {"leaky-division": "leak_by_division"}),
    ("no secret stays on the stack", failure_of, "traces", {"leaky-trace": "wipes its stack"}),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a CMake build folder with constant_time built")
    build = parser.parse_args().build
    program = build / "native" / "checks" / "constant_time"
    passed = True
    for promise, find_leaks, mode, controls in CHECKS:
        faults = [
            f"{control} went unnoticed"
            for control, sign in controls.items()
            if sign not in find_leaks(program, control)
        ]
        faults += filter(None, [find_leaks(program, mode)])
        print(f"{'FAILED' if faults else 'ok'}: {build}: {promise}", *faults, sep="\n", flush=True)
        passed &= not faults
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
