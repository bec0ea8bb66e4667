import json
import subprocess

import brokersim


def test_show_agrees_with_the_command_and_names_a_change(tmp_path):
    path = tmp_path / "s.yaml"
    path.write_text("queues: [{name: q}]\nconsumers: [{name: c, queue: q, client: spring-boot-4}]\n")
    scenario = brokersim.load(path)
    assert scenario.show().to_dict() == json.loads(subprocess.check_output(["brokersim", "show", path, "--json"]))
    assert f"{scenario.show()!r}\n" == subprocess.check_output(["brokersim", "show", path], text=True)
    assert scenario.show()["consumers.c.prefetch"]["where"] == "spring-boot-4"
    changed = scenario.set("consumers.c.prefetch", 5).show()["consumers.c.prefetch"]
    assert (changed["value"], changed["origin"]) == (5, "set")
