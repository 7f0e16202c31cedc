"""Tests of the Python package. MDRUN_LIBRARY names its library, MDRUN the program, and MDRUN_DEVICE the device."""

import os

import pytest

# Tests run side by side, so idle threads must sleep.
os.environ.update(OMP_WAIT_POLICY="passive", OMP_DYNAMIC="false", OPENBLAS_NUM_THREADS="1", OPENMM_CPU_THREADS="1")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
