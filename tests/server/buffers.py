"""The editor's side of a buffer, written without the server's own code."""

import re
from bisect import bisect_left

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding="utf-16"):
    *earlier, line = re.split(r"\r\n|\r|\n", text[:offset])
    codec, size = CODECS[encoding]
    return len(earlier), len(line.encode(codec, "surrogatepass")) // size


def offset(text, place, encoding="utf-16"):
    wanted = place["line"], place["character"]
    found = bisect_left(range(len(text) + 1), wanted, key=lambda each: position(text, each, encoding))
    assert position(text, found, encoding) == wanted
    return found


def covered(text, extent, encoding="utf-16"):
    return text[offset(text, extent["start"], encoding) : offset(text, extent["end"], encoding)]


def edited(text, edits):
    spans = [
        (offset(text, edit["range"]["start"]), offset(text, edit["range"]["end"]), edit["newText"]) for edit in edits
    ]
    for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text
