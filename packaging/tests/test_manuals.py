"""Keeps the man pages and the completion in step with --help. MD_BUILD names the folder with the programs."""

import os
import re
import subprocess
from pathlib import Path

import pytest

PACKAGING = Path(__file__).resolve().parents[1]
BUILD = Path(os.environ.get("MD_BUILD", PACKAGING.parent / "build"))


def output_of(*words):
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def long_options(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def described_in_man_page(program):
    """The headings of the page's entries."""
    source = (PACKAGING / "man" / f"{program}.1").read_text()
    return re.sub(r"\\f[BIR]|\\", "", "\n".join(re.findall(r"^\.TP\n(.*)", source, re.MULTILINE)))


def completions(*words):
    """What bash offers for the last of these words."""
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                "_$1" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    return set(output_of("bash", "-c", script, PACKAGING / "completions" / words[0], *words).split())


def test_mdrun_page_describes_the_options_of_help():
    assert long_options(described_in_man_page("mdrun")) == long_options(output_of(BUILD / "mdrun", "--help"))


def test_mdrun_completes_the_options_of_help():
    assert completions("mdrun", "-") == long_options(output_of(BUILD / "mdrun", "--help"))


@pytest.mark.parametrize(
    ("words", "offered"),
    [(["--re"], {"--restart", "--rerun", "--reference"}), (["--device", "g"], {"gpu"}), (["arg"], set())],
)
def test_mdrun_completes_what_was_begun_and_leaves_files_to_bash(words, offered):
    assert completions("mdrun", *words) == offered


def mdtool_help(*command):
    return output_of(BUILD / "mdtool", *command, "--help")


def listed_names(help_text):
    """The commands or analyses that a help text lists."""
    return set(re.findall(r"^  ([a-z][a-z-]*) ", help_text, re.MULTILINE))


def test_mdtool_page_describes_every_command_analysis_and_option():
    described, commands = described_in_man_page("mdtool"), listed_names(mdtool_help())
    assert set(re.findall(r"^[a-z][a-z-]*", described, re.MULTILINE)) == commands | listed_names(mdtool_help("analyze"))
    assert long_options(described) == long_options("".join(map(mdtool_help, commands)))


def test_mdtool_completes_every_command_analysis_and_option():
    commands = listed_names(mdtool_help())
    assert completions("mdtool", "") == commands | {"--help", "--version"}
    assert completions("mdtool", "analyze", "") == listed_names(mdtool_help("analyze"))
    for command in commands:
        assert completions("mdtool", command, "path", "-") == long_options(mdtool_help(command))
