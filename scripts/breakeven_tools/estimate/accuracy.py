"""The error of estimates: each published GPU is estimated from the other's rows and its own limits.

Run it with `PYTHONPATH=scripts scripts/python -m breakeven_tools.estimate.accuracy`.
"""

import statistics
from dataclasses import dataclass

from breakeven_tools.answers.answer import answers
from breakeven_tools.estimate.complete import scaled
from breakeven_tools.estimate.profile import Profile, published
from breakeven_tools.sides import GPU_SIDES

NEARLY_LEVEL = 3  # a measured crossing whose own range is wider than this cannot be held to an estimate


@dataclass(frozen=True)
class Accuracy:
    time_errors: dict[str, list[float]]  # by GPU side, each as a share of the measured time
    crossing_factors: dict[str, float]  # by question; infinite where only one of the two has a crossing
    nearly_level: dict[str, float]

    @property
    def median_error(self) -> float:
        return statistics.median(error for errors in self.time_errors.values() for error in errors)


def accuracy(target: Profile, source: Profile) -> Accuracy:
    """The target's own CPU rows stand against both its measured and its estimated GPU side."""
    found = Accuracy({side.title: [] for side in GPU_SIDES}, {}, {})
    for real in target.series:
        guess = scaled(real, target, source)
        if not guess:
            continue
        guessed_cases = {case.n: case for case in guess.cases}
        for side in GPU_SIDES:
            for case in real.deciding_cases():
                if (
                    case.n in guessed_cases
                    and (ns := side.ns(case))
                    and (told := side.ns(guessed_cases[case.n]))
                ):
                    found.time_errors[side.title].append(abs(told / ns - 1))
        guessed = {(one.cpu, one.gpu): one.start for one in answers(guess)}
        for one in answers(real):
            start, other = one.start, guessed.get((one.cpu, one.gpu))
            if (start or other) and not one.starts_below_range:
                factor = (
                    max(start.size / other.size, other.size / start.size) if start and other else float("inf")
                )
                seen = start or other
                level = seen and seen.high > NEARLY_LEVEL * seen.low
                question = f"{real.title}, {one.gpu.title}, against {one.cpu.title}"
                (found.nearly_level if level else found.crossing_factors)[question] = factor
    return found


def main() -> None:
    for target, source in [("h200", "h100"), ("h100", "h200")]:
        found = accuracy(published(target), published(source))
        print(f"{target} from {source}: the median error of the caller's time is {found.median_error:.1%}")
        for title, errors in found.time_errors.items():
            print(
                f"  {title}: median {statistics.median(errors):.1%}, worst {max(errors):.0%} of {len(errors)}"
            )
        for question, factor in (found.crossing_factors | found.nearly_level).items():
            print(f"  {question}: {factor:.2f}×{' (nearly level)' if question in found.nearly_level else ''}")


if __name__ == "__main__":
    main()
