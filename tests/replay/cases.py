"""Script files: find, read and write them."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml  # type: ignore[import-untyped, unused-ignore]

from .wire import Fields

STORED = Path(__file__).resolve().parents[2] / "tests" / "conformance" / "cases"


@dataclass(frozen=True)
class Case:
    path: Path
    name: Path  # Relative to the folder it was found in, and so to --out.
    script: Fields

    @property
    def bounces(self) -> set[str]:
        return {step["op"] for step in self.script["steps"]} & {"broker.restart", "broker.crash"}


def find_cases(roots: list[Path]) -> list[Case]:
    cases = []
    for root in roots:
        files = [file for file in sorted(root.rglob("*")) if file.suffix in (".json", ".yaml", ".yml")]
        if root.is_file():
            cases.append(Case(root, Path(root.stem), _read(root)))
        elif files:
            cases += [Case(file, file.relative_to(root).with_suffix(""), _read(file)) for file in files]
        else:
            raise ValueError(f"no script at {root}")
    return cases


def write_script(script: Fields, path: Path) -> None:
    """One step a line, so that a diff of two recordings points at steps."""
    entries = [f' "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in script.items() if key != "steps"]
    steps = ",\n".join("  " + json.dumps(step, ensure_ascii=False) for step in script["steps"])
    entries.append(f' "steps": [\n{steps}\n ]')
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("{\n" + ",\n".join(entries) + "\n}\n", encoding="utf-8")


def _read(path: Path) -> Fields:
    try:
        text = path.read_text(encoding="utf-8")
        script = json.loads(text) if path.suffix == ".json" else yaml.safe_load(text)
    except (ValueError, yaml.YAMLError) as error:
        raise ValueError(f"{path}: {error}") from error
    steps = script.get("steps") if isinstance(script, dict) else None
    if not isinstance(steps, list) or not all(isinstance(s, dict) and isinstance(s.get("op"), str) for s in steps):
        raise ValueError(f"{path}: a script needs `steps`, a list of mappings that each have an `op`")
    return dict(script)
