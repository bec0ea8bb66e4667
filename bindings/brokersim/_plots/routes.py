"""The routes through a topology that matter most, for one that is too large to draw whole."""

from collections.abc import Iterator

from brokersim._digest import digest_of
from brokersim._json import JsonObject

MOST_HOPS = 14
MOST_CONSUMERS = 2


def worst_routes(result: JsonObject) -> Iterator[set[int]]:
    """Each is the indexes of its edges, from a publisher to a queue and its consumers, or to a dead end."""
    routes = _Routes(result)
    digest, flows = digest_of(result), result["plots"]["flows"]
    troubled = [name for name in digest["publishers"] if flows[name]["processed"] < sum(flows[name].values())]
    subjects = [("queue", name, result["queues"][name], rank) for rank, name in enumerate(digest["queues"])]
    subjects += [("publisher", name, flows[name], rank) for rank, name in enumerate(troubled)]
    # Where they lost and failed as many, queues and publishers take turns.
    subjects.sort(key=lambda subject: (-subject[2]["lost"], -subject[2]["failed"], subject[3]))
    drawn: set[int] = set()
    for kind, name, *_ in subjects:
        node = routes.node_named.get((kind, name))
        route = set() if node is None else routes.into(node) if kind == "queue" else routes.out_of(node, drawn)
        if not route <= drawn:
            drawn |= route
            yield route


class _Routes:
    """A result lists the edges in the order in which messages first take them, publisher by publisher. So the edge
    that last led to a node is the one by which a message came that takes the next edge out of it."""

    def __init__(self, result: JsonObject) -> None:
        self._nodes, self._edges = (result["plots"]["topology"][key] for key in ("nodes", "edges"))
        self._queues = result["queues"]
        self.node_named = {(node["kind"], node["name"]): index for index, node in enumerate(self._nodes)}
        self._entries: list[list[int]] = [[] for _ in self._nodes]
        self._exits: list[list[int]] = [[] for _ in self._nodes]
        self._before: dict[int, int] = {}
        for index, edge in enumerate(self._edges):
            start = edge["from"]
            if edge["kind"] == "republish":
                # The edges to consumers are listed last, so a copy follows the edge into its consumer's queue.
                start = self.node_named["queue", result["consumers"][self._nodes[start]["name"]]["queue"]]
            if came_by := self._entries[start]:
                self._before[index] = came_by[-1]
            self._entries[edge["to"]].append(index)
            self._exits[edge["from"]].append(index)

    def into(self, queue: int) -> set[int]:
        """The shortest way there, and the way of its dead letters if it had any."""
        ways_in = [self._way_to(edge) for edge in self._entries[queue]]
        route = min(ways_in, key=len) if ways_in else set()
        figures = self._queues[self._nodes[queue]["name"]]
        ways_out = [self._way_from(edge) for edge in self._exits_of(queue, "dead_letter")]
        if ways_out and (figures["dead_lettered"] or figures["lost"]):
            route.update(max(ways_out, key=self._is_dead_end))
        return route | set(self._exits_of(queue, "consume")[:MOST_CONSUMERS])

    def out_of(self, publisher: int, drawn: set[int]) -> set[int]:
        """Its way to a dead end, or else its first way unless it is drawn already."""
        ways = [self._way_from(edge) for edge in self._exits[publisher]]
        way = max(ways, key=self._is_dead_end)
        return way if self._is_dead_end(way) or drawn.isdisjoint(self._exits[publisher]) else set()

    def _is_dead_end(self, way: set[int]) -> bool:
        return any(self._kind_at_end(edge) == "missing" for edge in way)

    def _way_to(self, edge: int) -> set[int]:
        way = [edge]
        while way[-1] in self._before and len(way) < MOST_HOPS:
            last = self._edges[way[-1]]
            to_consumer = self._entries[last["from"]] if last["kind"] == "republish" else []
            way += [*to_consumer, self._before[way[-1]]]
        return set(way)

    def _way_from(self, edge: int) -> set[int]:
        """As far as the next queue, with its consumers. It stops early where several ways are possible."""
        way = {edge}
        while self._kind_at_end(edge) == "exchange" and len(way) < MOST_HOPS:
            exits = self._exits[self._edges[edge]["to"]]
            bindings = [it for it in exits if self._kind_at_end(it) != "missing"]
            taken = (
                [it for it in exits if self._before[it] == edge]
                or [it for it in exits if self._edges[self._before[it]]["key"] == self._edges[edge]["key"]]
                or (bindings if len(bindings) == 1 else [])
            )
            if not taken or taken[0] in way:
                break
            edge = taken[0]
            way.add(edge)
        return way | set(self._exits_of(self._edges[edge]["to"], "consume")[:MOST_CONSUMERS])

    def _exits_of(self, node: int, kind: str) -> list[int]:
        return [edge for edge in self._exits[node] if self._edges[edge]["kind"] == kind]

    def _kind_at_end(self, edge: int) -> str:
        kind: str = self._nodes[self._edges[edge]["to"]]["kind"]
        return kind
