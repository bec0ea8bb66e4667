import importlib.metadata
import subprocess
import sys
from pathlib import Path

import brokersim
from brokersim import _core


def libraries_of(binary):
    return subprocess.run(["ldd", binary], check=True, capture_output=True, text=True).stdout.splitlines()


def test_the_command_is_native_and_needs_no_installed_library(executable):
    assert executable.read_bytes().startswith(b"\x7fELF")
    assert not [line for line in libraries_of(executable) if any(n in line for n in ("yaml", "boost", "pcre", "fmt"))]


def test_the_module_finds_its_libraries_beside_it():
    for line in libraries_of(_core.__file__):
        if any(name in line for name in ("yaml", "boost", "pcre", "fmt")):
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
