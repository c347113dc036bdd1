"""Text that knows where in an arg it was written."""

from collections.abc import Sequence
from typing import Self

from spade_blocks.findings import ArgLocation


class ArgText(str):
    """An arg's value or a part of it, such as one column of a list, or the SQL inside a JSON string."""

    _arg: str
    _offsets: Sequence[int] | None
    """Where each character starts in the arg's value, and where the last one ends."""

    @classmethod
    def written(cls, arg: str, value: str) -> Self:
        return cls._create(arg, value, range(len(value) + 1))

    @classmethod
    def derived(cls, arg: str, text: str) -> Self:
        """For a default, and for text made from a number or a list, which has no span."""
        return cls._create(arg, text, None)

    @property
    def location(self) -> ArgLocation:
        return ArgLocation(self._arg, (self._offsets[0], self._offsets[-1]) if self._offsets else None)

    def part(self, start: int, end: int) -> Self:
        return self._create(self._arg, self[start:end], self._offsets and self._offsets[start : end + 1])

    def trimmed(self) -> Self:
        start = len(self) - len(self.lstrip())
        return self.part(start, start + len(self.strip()))

    def decoded(self, text: str, boundaries: Sequence[int]) -> Self:
        """`text` is this one with its escapes undone. `boundaries` says where its characters start and end here."""
        return self._create(self._arg, text, self._offsets and [self._offsets[index] for index in boundaries])

    @classmethod
    def _create(cls, arg: str, text: str, offsets: Sequence[int] | None) -> Self:
        created = cls(text)
        created._arg, created._offsets = arg, offsets
        return created


def location_of(text: str) -> ArgLocation | None:
    """None for text that came from no arg."""
    return text.location if isinstance(text, ArgText) else None
