"""Scripts for the system's shell, and commands for people to paste into it."""

import os
import re
import shlex
import shutil
import sys

SCRIPT_ENDING = ".cmd" if sys.platform == "win32" else ".sh"
ACTIVATION_ENDING = ".bat" if sys.platform == "win32" else ".sh"
"""Of the scripts that conda's packages bring."""


def command_to_start(program: str) -> str:
    """On Windows a plain path suits any shell, and a quoted one is for PowerShell, which editors open."""
    if sys.platform == "win32":
        if re.fullmatch(r"[\w.:\\-]+", program := os.path.normpath(program)):
            return program
        return "& '" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", program) + "'"
    return shlex.quote(program)


def script_calling(command: list[str], comments: list[str]) -> bytes:
    """It adds its own folder to the command, and then its own arguments."""
    if sys.platform == "win32":
        words = " ".join('"' + word.replace("%", "%%") + '"' for word in command)
        in_utf_8 = [] if words.isascii() else ["chcp 65001 >nul"]
        lines = ["@echo off", *in_utf_8, *(f"rem {line}" for line in comments), f'{words} "%~dp0." %*', ""]
        return os.fsencode("\r\n".join(lines))
    lines = ["#!/bin/sh", *(f"# {line}" for line in comments), f'exec {shlex.join(command)} "$(dirname "$0")" "$@"', ""]
    return os.fsencode("\n".join(lines))


def sourcing_command(scripts: list[str]) -> list[str] | str:
    """It runs the scripts in one shell, and prints the variables for `sourced_variables`.

    As in conda, a script that ends with a failed command does not stop the rest.
    """
    if sys.platform == "win32":
        # One text, since cmd does not understand how Python quotes a list. /u prints in UTF-16.
        calls = "".join(f'call "{os.path.normpath(script)}" 1>&2 & ' for script in scripts)
        return f'"{os.environ.get("COMSPEC", "cmd.exe")}" /d /u /s /c "{calls}set"'
    program = "".join(f". {shlex.quote(script)} >&2\n" for script in scripts) + "exec /usr/bin/env -0"
    return [shutil.which("bash") or "/bin/sh", "-c", program]  # Many packages' scripts need bash.


def sourced_variables(output: bytes) -> dict[str, str]:
    """Without those that the shell sets for itself."""
    if sys.platform == "win32":
        pairs = (line.partition("=") for line in output.decode("utf-16-le", "replace").split("\r\n"))
        return {name.upper(): value for name, sign, value in pairs if name and sign and name != "PROMPT"}
    pairs = (os.fsdecode(entry).partition("=") for entry in output.split(b"\0") if entry)
    return {name: value for name, _, value in pairs if name not in ("_", "OLDPWD", "PWD", "SHLVL")}
