import importlib.metadata
import subprocess
import sys
from pathlib import Path

import pytest

import brokersim
from brokersim import _core

LINKED = ("yaml", "boost", "pcre", "fmt", "rabbitmq", "ssl")


def libraries_of(binary):
    return subprocess.run(["ldd", binary], check=True, capture_output=True, text=True).stdout.splitlines()


@pytest.mark.parametrize("name", ["brokersim", "brokersim-measure"])
def test_the_programs_are_native_and_need_no_installed_library(executable, name):
    program = executable.with_name(name)
    assert program.read_bytes().startswith(b"\x7fELF")
    assert not [line for line in libraries_of(program) if any(library in line.split()[0] for library in LINKED)]


def test_the_package_carries_the_notices_of_what_is_linked_into_it():
    notices = [file for file in importlib.metadata.files("brokersim") if file.parent.name == "third-party"]
    for library in [*LINKED, "eigen", "nlohmann", "pybind11"]:
        (notice,) = [file for file in notices if library in file.name]
        assert "Copyright" in notice.read_text()


def test_the_module_finds_its_libraries_beside_it():
    for line in libraries_of(_core.__file__):
        if any(library in line.split()[0] for library in LINKED):
            assert f"=> {Path(_core.__file__).parent}/" in line


def test_the_package_the_module_and_the_command_have_one_version(cli):
    assert brokersim.__version__ == importlib.metadata.version("brokersim")
    assert brokersim.__version__ in cli("--version")


def test_running_imports_no_heavy_library(orders_file):
    program = (
        "import sys, brokersim; str(brokersim.load(sys.argv[1]).run());"
        "print(sorted({'matplotlib', 'numpy', 'pandas', 'tqdm'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, orders_file], text=True) == "[]\n"
