"""How a figure is written in a table."""


def rounded(figure: float | None) -> str:
    return "n/a" if figure is None else f"{figure:,.{(figure < 100) + (figure < 1)}f}"
