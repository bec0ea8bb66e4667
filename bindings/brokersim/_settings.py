"""A scenario's effective values."""

from functools import cached_property

from brokersim import _core
from brokersim._document import Document
from brokersim._json import JsonObject


class Settings(Document):
    """Every effective value of a scenario, with its origin. It prints as `brokersim show` does."""

    def __repr__(self) -> str:
        return _core.listing_of(self._text).rstrip("\n")

    def __getitem__(self, path: str) -> JsonObject:
        """The `value`, `origin`, `where` and `remark` of a path such as `consumers.biller.prefetch`."""
        return dict(self._rows[path])

    @cached_property
    def _rows(self) -> dict[str, JsonObject]:
        return {row["path"]: row for row in self.to_dict()["settings"]}
