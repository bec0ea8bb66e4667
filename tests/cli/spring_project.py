"""A folder with Spring files and a scenario that reads them."""

import json

from command import launch


class Application:
    def __init__(self, folder):
        self.folder = folder

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        return self

    def call(self, command, *changes):
        sets = [part for change in changes for part in ("--set", change)]
        return launch(command, "s.yaml", *sets, "--json", cwd=self.folder)

    def json(self, command, *changes):
        done = self.call(command, *changes)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def settings(self, *changes):
        return {row["path"]: row["value"] for row in self.json("show", *changes)["settings"]}

    def notes(self, *changes):
        return " ".join(self.json("show", *changes)["notes"])

    def refusal(self, *changes):
        done = self.call("run", *changes)
        assert done.returncode == 2, done.stdout
        return done.stderr
