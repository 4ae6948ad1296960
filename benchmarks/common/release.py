"""The objects of the release build, for benchmarks that link the library another way."""

import json
import shlex
from pathlib import Path

from benchmarks.common.paths import BUILD

_RELEASE = BUILD / "release"


def library_commands() -> list[list[str]]:
    """Return the command that compiled each object, in link order. Its last word is the source."""
    entries = json.loads((_RELEASE / "compile_commands.json").read_text(encoding="utf-8"))
    commands = [shlex.split(entry["command"]) for entry in entries]
    folder = _RELEASE / "native" / "CMakeFiles"
    return [command for command in commands if object_file(command).is_relative_to(folder)]


def object_file(command: list[str]) -> Path:
    return _RELEASE / command[command.index("-o") + 1]
