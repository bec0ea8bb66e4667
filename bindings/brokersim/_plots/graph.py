"""What the picture of a topology shows: labelled boxes and arrows, few enough to read."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from brokersim._json import JsonObject
from brokersim._plots.style import shortened

MOST_OF_KIND = {"publisher": 6, "exchange": 8, "queue": 10, "consumer": 10, "missing": 5}
EDGE_WORDS = {"dead_letter": "dead letters", "alternate": "alternate", "republish": "copies"}
SHOWN_COUNTS = ("lost", "failed", "unmodelled", "pending", "processed", "produced")


@dataclass(frozen=True)
class Box:
    kind: str
    lines: list[str]
    is_harmed: bool


@dataclass(frozen=True)
class Arrow:
    start: int
    end: int
    kind: str
    lines: list[str]


def graph_of(result: JsonObject) -> tuple[list[Box], list[Arrow]]:
    nodes, edges = (result["plots"]["topology"][key] for key in ("nodes", "edges"))
    counts = [_counts(result, node) for node in nodes]
    groups = _groups(nodes, edges, counts)
    boxes = [_box([nodes[it] for it in group], sum((counts[it] for it in group), Counter())) for group in groups]
    box_of = {node: box for box, group in enumerate(groups) for node in group}

    keys: dict[tuple[int, int, str], dict[str, None]] = defaultdict(dict)
    for edge in edges:
        keys[box_of[edge["from"]], box_of[edge["to"]], edge["kind"]][edge["key"]] = None
    arrows = []
    for (start, end, kind), of_arrow in keys.items():
        named = ["as " * (kind in EDGE_WORDS) + shortened(key, 18) for key in of_arrow if key]
        lines = [EDGE_WORDS[kind]] if kind in EDGE_WORDS else []
        lines += named if len(lines) + len(named) <= 2 else [f"{len(named)} keys"]
        if start != end:
            arrows.append(Arrow(start, end, kind, lines))
        elif len(groups[start]) == 1:
            boxes[start].lines.append(f"{EDGE_WORDS.get(kind, 'bindings')} lead back here")
    return boxes, arrows


def _counts(result: JsonObject, node: JsonObject) -> Counter[str]:
    keys = {"publisher": ("produced",), "queue": SHOWN_COUNTS[:4], "consumer": ("processed",)}.get(node["kind"], ())
    return Counter({key: result[node["kind"] + "s"][node["name"]][key] for key in keys})


def _groups(nodes: list[JsonObject], edges: list[JsonObject], counts: list[Counter[str]]) -> list[list[int]]:
    """One node each, but for one group of each crowded kind. It takes the least harmed and least connected."""
    degrees = Counter(edge[end] for edge in edges for end in ("from", "to"))
    queue_of = {edge["to"]: edge["from"] for edge in edges if edge["kind"] == "consume"}
    groups: list[list[int]] = []
    hidden: set[int] = set()
    for kind, most in MOST_OF_KIND.items():
        members = [index for index, node in enumerate(nodes) if node["kind"] == kind]
        members.sort(
            key=lambda it: (queue_of.get(it) in hidden, [-counts[it][key] for key in SHOWN_COUNTS], -degrees[it])
        )
        shown = len(members) if len(members) <= most else most - 1
        rest = [it for rank, it in enumerate(members) if rank >= shown or queue_of.get(it) in hidden]
        hidden.update(rest)
        groups += [[it] for it in members if it not in hidden] + ([rest] if rest else [])
    return sorted(groups, key=lambda group: (len(group) > 1, group[0]))


def _box(nodes: list[JsonObject], counts: Counter[str]) -> Box:
    kind, name, of_type = (nodes[0][key] for key in ("kind", "name", "type"))
    if len(nodes) > 1:
        lines = [f"{len(nodes):,} other {'dead ends' if kind == 'missing' else kind + 's'}"]
    elif kind == "missing":
        lines = ["no binding matches"] if of_type == "binding" else [shortened(name, 24), f"no such {of_type}"]
    else:
        lines = [shortened(name, 24), f"{shortened(of_type, 18)} {kind}".strip()]
    lines += [f"{counts[key]:,} {key}" for key in SHOWN_COUNTS if counts[key]]
    return Box(kind, lines, kind == "missing" or counts["lost"] + counts["failed"] > 0)
