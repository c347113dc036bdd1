"""Text that knows where in an arg it was written."""

import json
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Self

from spade_blocks.findings import ArgFix, ArgLocation


class ArgText(str):
    """An arg's value or a part of it, such as one column of a list, or the SQL inside a JSON string."""

    _arg: str
    _offsets: Sequence[int] | None
    """Where each character starts in the arg's value, and where the last one ends."""
    _in_json_string: bool

    @classmethod
    def written(cls, arg: str, value: str) -> Self:
        return cls._create(arg, value, range(len(value) + 1))

    @classmethod
    def derived(cls, arg: str, text: str) -> Self:
        """For a default, and for text made from a number or a list, which has no span."""
        return cls._create(arg, text, None)

    @classmethod
    def of(cls, arg: str, value: object) -> Self:
        """What is not text becomes JSON, since a list written in YAML is as good as one in JSON."""
        if isinstance(value, str):
            return value if isinstance(value, cls) else cls.written(arg, value)
        return cls.derived(arg, json.dumps(value, ensure_ascii=False, default=str))

    @classmethod
    def fixed(cls, arg: str, value: str, fixes: Iterable[ArgFix]) -> Self:
        """The value with these fixes, which must not overlap. Its locations are still those in the written arg."""
        text, offsets = str(value), list(cls.of(arg, value)._offsets or range(len(value) + 1))
        for span, new in sorted(((fix.location.span or (0, 0), fix.text) for fix in fixes), reverse=True):
            start, end = (bisect_left(offsets, at) for at in span)
            text = text[:start] + new + text[end:]
            offsets[start:end] = [span[0]] * len(new)
        return cls._create(arg, text, offsets)

    @property
    def location(self) -> ArgLocation:
        return ArgLocation(self._arg, (self._offsets[0], self._offsets[-1]) if self._offsets else None)

    def part(self, start: int, end: int) -> Self:
        offsets = self._offsets and self._offsets[start : end + 1]
        return self._create(self._arg, self[start:end], offsets, self._in_json_string)

    def respelt(self, text: str) -> Self:
        """Another text of the same length, in the same place."""
        return self._create(self._arg, text, self._offsets, self._in_json_string)

    def trimmed(self) -> Self:
        start = len(self) - len(self.lstrip())
        return self.part(start, start + len(self.strip()))

    def json_string(self, text: str, boundaries: Sequence[int]) -> Self:
        """`text` is this one with its escapes undone. `boundaries` says where its characters start and end here."""
        return self._create(self._arg, text, self._offsets and [self._offsets[index] for index in boundaries], True)

    def fix(self, title: str, text: str) -> ArgFix:
        """Puts `text` in place of this part, with the escapes that it needs there."""
        return ArgFix(title, self.location, json_escaped(text) if self._in_json_string else str(text))

    @classmethod
    def _create(cls, arg: str, text: str, offsets: Sequence[int] | None, in_json_string: bool = False) -> Self:
        created = cls(text)
        created._arg, created._offsets, created._in_json_string = arg, offsets, in_json_string
        return created


def location_of(text: str) -> ArgLocation | None:
    """None for text that came from no arg."""
    return text.location if isinstance(text, ArgText) else None


def json_escaped(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
