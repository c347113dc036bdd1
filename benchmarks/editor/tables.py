"""The CSV files that the pipelines read. They are seeded, so every run reads the same bytes."""

from pathlib import Path
from random import Random

TREE_COLUMNS = {
    "tree": "INT",
    "plot": "INT",
    "species": "TEXT",
    "region": "TEXT",
    "status": "TEXT",
    "age": "INT",
    "height": "DOUBLE",
    "diameter": "DOUBLE",
}
_PLOTS = 50
_BLOCK_BYTES = 10**6


def write_plots(path: Path, seed: int) -> None:
    """Every such table has the same plots, so a join keeps them all. No height is below 2."""
    random = Random(seed)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("plot,height\n" + "".join(f"{plot},{random.uniform(2, 40):.2f}\n" for plot in range(1, _PLOTS + 1)))


def write_trees(path: Path, size: int) -> None:
    """About `size` bytes. A large file repeats its first megabyte, which is quick to write."""
    random = Random(0)
    block = bytearray()
    tree = 0
    while len(block) < min(size, _BLOCK_BYTES):
        block += f"{(tree := tree + 1)},{_measurements(random)}\n".encode()
    with path.open("wb") as file:
        file.write(f"{','.join(TREE_COLUMNS)}\n".encode())
        for _ in range(round(size / len(block))):
            file.write(block)


def _measurements(random: Random) -> str:
    species = random.choice(["oak", "pine", "birch", "maple", "spruce", "fir"])
    region = random.choice(["north", "south", "east", "west"])
    [status] = random.choices(["live", "dead", "cut"], [90, 5, 5])
    sizes = f"{random.randint(1, 200)},{random.uniform(1, 45):.2f},{random.uniform(2, 120):.1f}"
    return f"{random.randint(1, 500)},{species},{region},{status},{sizes}"
