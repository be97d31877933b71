"""river's Hoeffding tree, taught with probabilities.

The settings here keep river on its native tree. Subclassing it, or changing its splitter or
memory limits, would silently bring the much slower Python one.
"""

from collections.abc import Sequence

from river.tree import HoeffdingTreeClassifier

from streamwp.models.history import Features, History
from streamwp.models.trees.pair import Row

_GROWING_ROWS = _COUNTING_ROWS = 8_000
_COUNTING_WEIGHT = 10
_SMOOTHING = 0.001


class HoeffdingTree:
    def __init__(self, classifier: HoeffdingTreeClassifier) -> None:
        self.classifier = classifier

    def learn(self, rows: Sequence[Row], weight: float = 1.0) -> None:
        """A label is a chance of a home win, learned as a win and a loss with those weights."""
        learn_one = self.classifier.learn_one
        for features, chance in rows:
            if chance > 0:
                learn_one(features, True, w=weight * chance)
            if chance < 1:
                learn_one(features, False, w=weight * (1 - chance))

    def home_win(self, features: Features) -> float:
        share = self.classifier.predict_proba_one(features).get(True, 0.0)
        return _SMOOTHING + (1 - 2 * _SMOOTHING) * share

    def right_calls(self, rows: Sequence[Row]) -> int:
        """A call is right when it favours the side that the label favours."""
        call = self.classifier.predict_one
        return sum([call(features) == (chance > 0.5) for features, chance in rows])


def window_tree() -> HoeffdingTree:
    """An empty tree that is bold enough to split within one window."""
    return HoeffdingTree(
        HoeffdingTreeClassifier(grace_period=9, delta=0.3, tau=0.5, leaf_prediction="mc")
    )


def history_tree(history: History) -> HoeffdingTree:
    """Grown first, then fixed in shape and filled with real counts.

    A new leaf starts from counts that river estimates with normal curves, which can be far out.
    """
    tree = HoeffdingTree(
        HoeffdingTreeClassifier(grace_period=100, delta=0.05, tau=0.07, leaf_prediction="mc")
    )
    rows = history.sample(_GROWING_ROWS + _COUNTING_ROWS)
    tree.learn(rows[:_GROWING_ROWS])
    tree.classifier.mutate({"grace_period": 10**9})
    tree.learn(rows[_GROWING_ROWS:], _COUNTING_WEIGHT)
    return tree
