"""What the picture of a topology shows: labelled boxes and arrows, few enough to read."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from brokersim._json import JsonObject
from brokersim._plots.routes import worst_routes
from brokersim._plots.style import shortened, wrapped

MOST_BOXES = 32
MOST_ROUTES = 6
EDGE_WORDS = {"dead_letter": "dead letters", "alternate": "alternate", "republish": "copies"}
SHOWN_COUNTS = ("lost", "failed", "unmodelled", "pending", "processed", "produced")


@dataclass(frozen=True)
class Box:
    kind: str
    name: list[str]
    details: list[str]
    is_harmed: bool


@dataclass(frozen=True)
class Arrow:
    start: int
    end: int
    kind: str
    lines: list[str]


@dataclass(frozen=True)
class Graph:
    boxes: list[Box]
    arrows: list[Arrow]
    # Such as "97 queues (12 lost)".
    left_out: list[str]


def graphs_of(result: JsonObject) -> Iterator[Graph]:
    """Ever smaller ones: the whole topology unless it is a crowd, and then fewer and fewer of its worst routes."""
    nodes, edges = (result["plots"]["topology"][key] for key in ("nodes", "edges"))
    if len(nodes) <= MOST_BOXES:
        yield _graph(result, edges)
    routes = [sorted(route) for route in islice(worst_routes(result), MOST_ROUTES)]
    for count in range(len(routes), 0, -1):
        yield _graph(result, [edges[index] for route in routes[:count] for index in route])


def _graph(result: JsonObject, edges: list[JsonObject]) -> Graph:
    nodes = result["plots"]["topology"]["nodes"]
    ends = dict.fromkeys(edge[end] for edge in edges for end in ("from", "to"))
    box_of = {node: box for box, node in enumerate(ends)}
    boxes = [_box(nodes[node], _counts(result, nodes[node])) for node in box_of]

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
        else:
            boxes[start].details.append(f"{EDGE_WORDS.get(kind, 'bindings')} lead back here")
    return Graph(boxes, arrows, _left_out(result, [node for index, node in enumerate(nodes) if index not in box_of]))


def _counts(result: JsonObject, node: JsonObject) -> Counter[str]:
    if node["kind"] == "publisher":
        flow = result["plots"]["flows"][node["name"]]
        return Counter(lost=flow["lost"], failed=flow["failed"], produced=sum(flow.values()))
    if node["kind"] == "consumer" and node["name"] in result.get("programs", {}):
        return Counter(processed=result["programs"][node["name"]]["processed"])
    keys = {"queue": SHOWN_COUNTS[:4], "consumer": ("processed",)}.get(node["kind"], ())
    return Counter({key: result[node["kind"] + "s"][node["name"]][key] for key in keys})


def _box(node: JsonObject, counts: Counter[str]) -> Box:
    kind, of_type, name = node["kind"], node["type"], wrapped(node["name"], 20)
    if kind == "missing":
        name, details = (["no binding matches"], []) if of_type == "binding" else (name, [f"no such {of_type}"])
    else:
        details = [f"{shortened(of_type, 18)} {kind}".strip()]
    details += [f"{counts[key]:,} {key}" for key in SHOWN_COUNTS if counts[key]]
    return Box(kind, name, details, kind == "missing" or counts["lost"] + counts["failed"] > 0)


def _left_out(result: JsonObject, nodes: list[JsonObject]) -> list[str]:
    parts = []
    for kind in ("publisher", "exchange", "queue", "consumer", "missing"):
        if of_kind := [node for node in nodes if node["kind"] == kind]:
            counts = sum((_counts(result, node) for node in of_kind), Counter[str]())
            harm = ", ".join(f"{counts[key]:,} {key}" for key in SHOWN_COUNTS[:4] if counts[key])
            noun = ("dead end" if kind == "missing" else kind) + "s" * (len(of_kind) > 1)
            parts.append(f"{len(of_kind):,} {noun}" + (f" ({harm})" if harm else ""))
    return parts
