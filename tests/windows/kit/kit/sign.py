"""Names no encoding, as most scripts do not."""

from pathlib import Path

from kit.params import param

[letter] = Path("inputs/letter").iterdir()
print("signing as", param("name"))
if not (text := letter.read_text()):
    raise ValueError(f"{letter.name} is empty,\n{param('name')}")
Path("outputs/out").mkdir()
Path("outputs/out/signed.txt").write_text(f"{text}, {param('name')}")
Path("scratch").mkdir()
Path("scratch/read-only").touch(0o444)
