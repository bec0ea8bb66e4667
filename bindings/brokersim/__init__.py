"""A simulator of RabbitMQ's reliability: how fast a system goes, and which messages it loses, duplicates or strands."""

from _brokersim.marks import failed, processed, produced
from brokersim import _core
from brokersim._audit import Audit, audit
from brokersim._broker import Broker, BrokerError, Message
from brokersim._calibration import Calibration, calibrate
from brokersim._comparison import Comparison
from brokersim._core import InputError
from brokersim._diff import Diff, diff
from brokersim._estimate import Estimate
from brokersim._fix import Fix, fix
from brokersim._handler import Call, Failure
from brokersim._hunt import Finding, Hunt
from brokersim._limit import Limit
from brokersim._programs import ProgramHunt, ProgramResult
from brokersim._recommendation import Recommendation
from brokersim._result import Result
from brokersim._scenario import Scenario, compare, example, examples, init, load
from brokersim._server import Server, serve
from brokersim._settings import Settings
from brokersim._story import Story
from brokersim._sweep import Sweep

__all__ = [
    "Audit",
    "Broker",
    "BrokerError",
    "Calibration",
    "Call",
    "Comparison",
    "Diff",
    "Estimate",
    "Failure",
    "Finding",
    "Fix",
    "Hunt",
    "InputError",
    "Limit",
    "Message",
    "ProgramHunt",
    "ProgramResult",
    "Recommendation",
    "Result",
    "Scenario",
    "Server",
    "Settings",
    "Story",
    "Sweep",
    "audit",
    "calibrate",
    "compare",
    "diff",
    "example",
    "examples",
    "failed",
    "fix",
    "init",
    "load",
    "processed",
    "produced",
    "serve",
]
__version__ = _core.version
