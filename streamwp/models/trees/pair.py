"""Windows, the main and auxiliary trees, and the P_k rule that decides between them."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Generic, NamedTuple, Protocol, TypeVar

from streamwp.models.history import Features
from streamwp.settings import TreeUpdate

Row = tuple[Features, float]


class Tree(Protocol):
    def learn(self, rows: Sequence[Row]) -> None: ...

    def right_calls(self, rows: Sequence[Row]) -> int: ...


class Verdict(NamedTuple):
    """The windows completed and, from the second on, how the last one was judged."""

    window: int = 0
    main_score: int | None = None
    auxiliary_score: int | None = None
    p_k: float | None = None
    updated: bool | None = None


class UpdateRule(NamedTuple):
    window_size: int
    threshold: float
    update: TreeUpdate
    as_printed: bool = False

    def judge(self, window: int, main_right: int, auxiliary_right: int) -> Verdict:
        """A score is right calls minus wrong ones; P_k is the thesis's equation 6-1."""
        size = self.window_size
        main, auxiliary = 2 * main_right - size, 2 * auxiliary_right - size
        numerator, denominator = main * size, auxiliary * size + 1
        p_k = numerator / denominator
        # Dividing by a negative score reverses the comparison, so by default we do not divide.
        updated = (
            p_k < self.threshold if self.as_printed else numerator < self.threshold * denominator
        )
        return Verdict(window, main, auxiliary, p_k, updated)


AnyTree = TypeVar("AnyTree", bound=Tree)


class TreePair(Generic[AnyTree]):
    """One game's trees. With no `main` from history, the first window's tree becomes it."""

    def __init__(
        self, main: AnyTree | None, new_tree: Callable[[], AnyTree], rule: UpdateRule
    ) -> None:
        self.main = self._shared = main
        self.auxiliary: AnyTree | None = None
        self.verdict = Verdict()
        self._new_tree = new_tree
        self._rule = rule
        self._rows: list[Row] = []

    def add(self, features: Features, label: float) -> None:
        self._rows.append((features, label))
        if len(self._rows) == self._rule.window_size:
            self._close(self._rows)
            self._rows = []

    def _close(self, rows: list[Row]) -> None:
        """Both trees are scored on the window before either has learned it."""
        window = self.verdict.window + 1
        fresh = self._new_tree()
        fresh.learn(rows)
        if self.main is None or self.auxiliary is None:
            self.main, self.verdict = self.main or fresh, Verdict(window)
        else:
            right = self.main.right_calls(rows), self.auxiliary.right_calls(rows)
            self.verdict = self._rule.judge(window, *right)
            if self.verdict.updated and self._rule.update == "replace":
                self.main = fresh
            elif self.verdict.updated:
                if self.main is self._shared:  # Other games use history's tree too.
                    self.main = deepcopy(self.main)
                self.main.learn(rows)
        self.auxiliary = fresh
