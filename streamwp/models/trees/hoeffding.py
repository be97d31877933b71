"""river's Hoeffding tree, taught with probabilities.

The settings here keep river on its native tree. Subclassing it, or changing its splitter or
memory limits, would silently bring the much slower Python one.
"""

from collections.abc import Sequence

from river.tree import HoeffdingTreeClassifier

from streamwp.models.history import Features, History
from streamwp.models.trees.pair import Row

HISTORY_ROWS = 12_000
_SMOOTHING = 0.001


class HoeffdingTree:
    def __init__(self, classifier: HoeffdingTreeClassifier) -> None:
        self.classifier = classifier

    def learn(self, rows: Sequence[Row]) -> None:
        """A label is a chance of a home win, learned as a win and a loss with those weights."""
        learn_one = self.classifier.learn_one
        for features, chance in rows:
            if chance > 0:
                learn_one(features, True, w=chance)
            if chance < 1:
                learn_one(features, False, w=1 - chance)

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
    tree = HoeffdingTree(
        HoeffdingTreeClassifier(grace_period=100, delta=0.05, tau=0.05, leaf_prediction="mc")
    )
    tree.learn(history.sample(HISTORY_ROWS))
    return tree
