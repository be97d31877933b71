"""How long work talks to its caller."""

from collections.abc import Callable

# Takes the work done and the total.
Progress = Callable[[float, float], None]
# Takes the place and cause of one problem, after which the work goes on.
Report = Callable[[str], None]
