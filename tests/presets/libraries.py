"""Installs each preset's library, and builds its program."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PROGRAMS = Path(__file__).resolve().parent / "programs"
BUILD = Path(__file__).resolve().parents[2] / "build" / "presets"


@dataclass(frozen=True)
class Program:
    command: list[str]  # It takes `publish` or `consume` after these.
    jvm: bool = False  # These have no mode with confirms, and few run at once.
    lead: int = 0  # For how many seconds a new connection is unlike an old one.


def _call(folder: Path, *command: str | Path) -> None:
    subprocess.run(command, cwd=folder, check=True, timeout=900, stdout=sys.stderr)


def _copy(language: str, name: str) -> Path:
    return Path(shutil.copytree(PROGRAMS / language, BUILD / name, dirs_exist_ok=True))


def _python(script: str, lead: int = 0) -> Program:
    folder = _copy("python", "python")
    python = folder / "venv" / "bin" / "python"
    if not python.exists():
        _call(folder, sys.executable, "-m", "venv", "venv")
    _call(folder, python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r", "requirements.txt")
    return Program([str(python), str(folder / script)], lead=lead)


def _node() -> Program:
    folder = _copy("node", "node")
    _call(folder, "npm", "install", "--silent", "--no-audit", "--no-fund")
    return Program(["node", str(folder / "client.js")])


def _go() -> Program:
    folder = _copy("go", "go")
    _call(folder, "go", "build", "-buildvcs=false", "-o", "client")
    return Program([str(folder / "client")])


def _java(boot: str | None = None) -> Program:
    folder = _copy("java", f"spring-boot-{boot}" if boot else "java")
    main = "Boot" if boot else "Plain"
    shutil.rmtree(folder / "lib", ignore_errors=True)
    version = [f"-Dboot={boot}"] if boot else []
    _call(folder, "mvn", "--batch-mode", "--quiet", *version, "dependency:copy-dependencies", "-DoutputDirectory=lib")
    # Spring Boot 1 reads no later class files, and needs java.lang to be open.
    _call(folder, "javac", "--release", "8", "-nowarn", "-cp", "lib/*", "-d", "classes", "Orders.java", f"{main}.java")
    options = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]
    return Program(["java", *options, "-cp", f"{folder}/classes:{folder}/lib/*", f"presets.{main}"], jvm=True)


def install_feeder() -> Program:
    return _python("feeder.py")


INSTALLERS: dict[str, Callable[[], Program]] = {
    "pika": partial(_python, "with_pika.py"),
    # It repairs nothing in the 5 s after it has connected.
    "aio-pika": partial(_python, "with_aio_pika.py", lead=5),
    "celery": partial(_python, "with_celery.py"),
    "amqplib": _node,
    "amqp091-go": _go,
    "java": _java,
    "spring-boot-1": partial(_java, "1.5.22.RELEASE"),
    "spring-boot-2": partial(_java, "2.7.18"),
    "spring-boot-3": partial(_java, "3.5.16"),
    "spring-boot-4": partial(_java, "4.0.8"),
}
