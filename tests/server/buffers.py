"""The editor's side of a buffer, written without the server's own code."""

import re

CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


def position(text, offset, encoding="utf-16"):
    *earlier, line = re.split(r"\r\n|\r|\n", text[:offset])
    codec, size = CODECS[encoding]
    return len(earlier), len(line.encode(codec, "surrogatepass")) // size


def offset(text, place, encoding="utf-16"):
    wanted = place["line"], place["character"]
    return next(each for each in range(len(text) + 1) if position(text, each, encoding) == wanted)


def covered(text, extent, encoding="utf-16"):
    return text[offset(text, extent["start"], encoding) : offset(text, extent["end"], encoding)]


def edited(text, edits):
    spans = [
        (offset(text, edit["range"]["start"]), offset(text, edit["range"]["end"]), edit["newText"]) for edit in edits
    ]
    for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text
