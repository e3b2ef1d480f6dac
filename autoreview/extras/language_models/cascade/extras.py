"""The language models that `--with` asks for."""

from collections.abc import Callable, Collection, Container
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from autoreview.extras.language_models.neural.settings import NOT_INSTALLED, Tuning, is_installed
from autoreview.extras.names import Extra
from autoreview.schema.errors import InputError

if TYPE_CHECKING:
    from autoreview.extras.language_models.llm.client import Client
    from autoreview.training.examples import CaseReader
    from autoreview.training.extensions import FittedStage
    from autoreview.training.folds import Block, HeldOut, Progress


@dataclass(frozen=True)
class Extras:
    """A `StageTrainer`. Its parts are imported on use, so that naming them slows no command."""

    llm: "Client | None" = None
    lora: Tuning | None = None

    @classmethod
    def named(cls, names: Collection[str], connect: "Callable[[], Client | None]") -> Self | None:
        """None if they name no language model. Raises `InputError` at once if one is not set up."""
        llm = connect() if Extra.LLM in names else None
        if Extra.LLM in names and llm is None:
            from autoreview.extras.language_models.llm.settings import NOT_CONFIGURED

            raise InputError(NOT_CONFIGURED)
        if Extra.LORA in names and not is_installed():
            raise InputError(NOT_INSTALLED)
        lora = Tuning.from_environment() if Extra.LORA in names else None
        return cls(llm, lora) if llm or lora else None

    @property
    def read_cases(self) -> "CaseReader":
        from autoreview.extras.language_models.cases import cases_of

        return cases_of

    def fit(
        self,
        blocks: "list[Block]",
        held_out: "list[HeldOut]",
        window: Container[str],
        sure: float,
        progress: "Progress",
        for_baselines: bool,
    ) -> "FittedStage":
        from autoreview.extras.language_models.cascade.fitting import fit_cascade
        from autoreview.extras.language_models.cascade.rows import rows_of

        rows = rows_of(blocks, held_out)
        return fit_cascade(rows, window, sure, self.llm, self.lora, progress, for_baselines)
