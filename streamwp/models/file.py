"""A model file: everything that training finds, as plain versioned data."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, Struct

from streamwp.models.chain.rates import Rates
from streamwp.models.history import History
from streamwp.storage import read_document

SHIPPED_MODEL = Path(__file__).with_name("shipped.json.gz")


class ModelFile(Struct, frozen=True):
    """One fit serves every model; `model` names the one that the file alone stands for."""

    format: Literal["streamwp-model"]
    version: Literal[1]
    model: str
    rates: Rates
    tree_history: History
    tree_weight: Annotated[float, Meta(ge=0, le=1)]
    thesis_history: History
    trained_on: list[str]


def read_model_file(path: Path) -> ModelFile:
    return read_document(path, ModelFile, "model file")
