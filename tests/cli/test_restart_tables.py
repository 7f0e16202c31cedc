"""A restart keeps the rows of tables that a spreadsheet or an editor has saved again."""

import csv
import re
from pathlib import Path

import pytest
from harness import assert_same_results, contents, mdrun, write_input

from inputs import liquid

FLUX = "output.flux.every=10"


def newest_first(text):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(reversed(rows))


RESAVED = {
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "quoted numbers": lambda text: re.sub(r"(?m)(?:^|(?<=,))([-\d][^,\n]*)", r'"\1"', text),
    "all quoted": lambda text: re.sub(r"([^,\n]+)", r'"\1"', text),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "padded": lambda text: text.replace(",", ", "),
    "empty cells": lambda text: text.replace("\n", ",,\n") + ",,,\n",
    "no last line end": str.rstrip,
    "sorted": newest_first,
}


def resave_and_extend(change):
    write_input(liquid(cells=2))
    mdrun(out="whole", sets=[FLUX])
    mdrun(sets=[FLUX, "run.steps=100"])
    for path in Path("out").glob("*.csv"):
        path.write_bytes(change(path.read_text()).encode())
    before = contents()
    mdrun("--restart", sets=[FLUX])
    return before


@pytest.mark.parametrize("name", RESAVED)
def test_a_resaved_table_goes_on(name):
    resave_and_extend(RESAVED[name])
    assert_same_results("out", "whole")
    assert contents().keys() == contents("whole").keys()


def test_a_line_of_the_users_own_is_kept_aside():
    before = resave_and_extend(lambda text: text + "mean,=AVERAGE(B2:B12)\n")
    assert_same_results("out", "whole")
    assert contents()["thermo.1.csv"] == before["thermo.csv"]


def test_a_step_with_a_thousands_point_is_not_guessed():
    before = resave_and_extend(lambda text: text.replace(",", ";").replace(".", ",").replace("\n90;", "\n9.000;"))
    assert contents()["thermo.1.csv"] == before["thermo.csv"]
    assert b"\n9," not in contents()["thermo.csv"]


def test_a_table_with_other_columns_is_kept_aside():
    before = resave_and_extend(lambda text: text.replace("\n", ",note\n"))
    assert contents()["flux.1.csv"] == before["flux.csv"]


@pytest.mark.parametrize("name", ["=A1", "+Na", "-OH", "@x", "a;=b"])
def test_a_species_name_stays_text_in_the_header(name):
    write_input(liquid(cells=1).replace('"Ar"', f'"{name}"'))
    mdrun(out="whole", sets=[FLUX])
    header = Path("whole/flux.csv").read_text().splitlines()[0]
    assert [cell.lstrip("'") for cell in next(csv.reader([header]))[2:5]] == [f"{name}_{axis}" for axis in "xyz"]
    assert not re.search("[,;][-=+@]", re.sub('"[^"]*"', "", header))

    # A spreadsheet may drop the apostrophe.
    mdrun(sets=[FLUX, "run.steps=100"])
    path = Path("out/flux.csv")
    path.write_text(path.read_text().replace("'", ""))
    mdrun("--restart", sets=[FLUX])
    assert_same_results("out", "whole")
