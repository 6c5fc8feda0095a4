from collections.abc import Callable

from breakeven.harness import Settings
from breakeven.problem import Problem
from breakeven.variant import Variant

def list_rows(problem: Problem, variants: list[Variant], settings: Settings, /) -> list[str]: ...
def measure(
    problem: Problem, variants: list[Variant], settings: Settings, go_on: Callable[[str, int, float], bool], /
) -> str: ...
