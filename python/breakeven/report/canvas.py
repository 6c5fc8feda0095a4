"""What all plots share: the palette, the layout, the axes and the file format."""

import io
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator
from PIL import Image

from breakeven.text import one_line

# Okabe and Ito's colours, which stay apart under colour blindness. Markers differ too.
BLUE, VERMILION, GREEN, PURPLE = "#0072B2", "#D55E00", "#009E73", "#CC79A7"
ORANGE, SKY, BLACK, GREY = "#E69F00", "#56B4E9", "#000000", "#777777"
Pen = tuple[str, str]  # a colour and a marker
PENS = list(
    zip([BLUE, VERMILION, GREEN, PURPLE, ORANGE, SKY, BLACK, GREY] * 2, "os^Dv<>Px*phXd+H", strict=True)
)

WIDTH_INCHES = 10.5
_STYLE = {
    "text.parse_math": False,  # a dollar sign in a name is a dollar sign
    "font.size": 10,
    "axes.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e6e6e6",
    "lines.linewidth": 1.8,
    "lines.markersize": 4.5,
    "legend.frameon": False,
}


@contextmanager
def house_style() -> Iterator[None]:
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(_STYLE)
        warnings.filterwarnings("ignore", message="Glyph .* missing")
        yield


def shortened(text: str, length: int = 48) -> str:
    text = one_line(text)
    return text if len(text) <= length else text[: length - 1] + "…"


class Canvas:
    """The same panels for each run: a row of them for one run, and a column a run for several."""

    def __init__(self, labels: list[str], panels: int, height: float = 3.9, share: bool = True) -> None:
        self._labels = labels
        rows, columns = (1, panels) if len(labels) == 1 else (panels, len(labels))
        width = max(WIDTH_INCHES, 4.0 * len(labels))
        self.figure = Figure(figsize=(width, height * rows + 0.5), layout="constrained")
        shared = "row" if len(labels) > 1 and share else False
        grid = self.figure.subplots(rows, columns, squeeze=False, sharex=shared, sharey=shared)
        self._axes = dict(zip(labels, grid if len(labels) == 1 else grid.T, strict=True))

    def panel(self, label: str, index: int, title: str) -> Axes:
        axes = self._axes[label][index]
        axes.set_title(f"{shortened(label)}\n{title}" if len(self._labels) > 1 else title, loc="left")
        return axes

    def set_title(self, title: str) -> None:
        self.figure.suptitle(shortened(title, 100), fontweight="bold")

    def png(self, title: str = "", legend_columns: int = 4) -> bytes:
        """Adds one legend for all panels, below them."""
        entries: dict[str, object] = {}
        for axes in self.figure.axes:
            handles, names = axes.get_legend_handles_labels()
            entries |= dict(zip(names, handles, strict=True))
        if title:
            self.set_title(title)
        if entries:
            self.figure.legend(
                entries.values(),
                entries.keys(),
                loc="upper center",
                bbox_to_anchor=(0.5, 0),
                ncol=legend_columns,
            )
        drawn, packed = io.BytesIO(), io.BytesIO()
        self.figure.savefig(drawn, format="png", dpi=110, bbox_inches="tight", pad_inches=0.15)
        # A palette makes the file a third of the size.
        image = Image.open(drawn).convert("RGB")
        image.quantize(256, Image.Quantize.MEDIANCUT).save(packed, "PNG", optimize=True)
        return packed.getvalue()


def draw_line(axes: Axes, by_size: dict[int, float], pen: Pen, name: str = "") -> None:
    """A search crowds its sizes around a crossing, where a marker for each would be a smear."""
    sizes, marked = list(by_size), [0]
    for index, n in enumerate(sizes):
        if n >= 2 * sizes[marked[-1]]:
            marked.append(index)
    if sizes:
        axes.plot(sizes, list(by_size.values()), color=pen[0], marker=pen[1], markevery=marked, label=name)


def log_axis(axis: Axis, title: str, formatter: Callable[[float], str], ticks: int = 11) -> None:
    """Call it once the data are drawn, as the ticks depend on their range."""
    axis.axes.set(**{f"{axis.axis_name}scale": "log", f"{axis.axis_name}label": title})
    low, high = axis.get_view_interval()
    axis.set_major_locator(LogLocator(subs=(1,) if high > 30 * low else (1, 2, 5), numticks=ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: formatter(value)))
    axis.grid(True)


def plain(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:g}"
