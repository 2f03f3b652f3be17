"""The reports on forecasts, folds and seeds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ..analysis.forecasts import ForecastComparison
from ..analysis.runs import FoldComparison, SeedComparison
from ..data.storage import plain, plain_fields
from ..views.document import Document
from ..views.experiments import folds_document, forecast_document, seeds_document
from .shown import Shown

if TYPE_CHECKING:
    import altair as alt


class _Experiment(Shown):
    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON types."""
        derived = (name for name in ("verdict", "doubts", "headline") if hasattr(self, name))
        return plain_fields(self) | {name: plain(getattr(self, name)) for name in derived}


class ForecastReport(_Experiment, ForecastComparison):
    """Two forecasts' errors (`baseline`, `candidate`), their `difference`, and its `test`."""

    _title = "Forecast comparison"

    def _document(self) -> Document:
        return forecast_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of both forecasts' loss over time."""
        from ..views.charts import forecast_chart

        return forecast_chart(self)


class FoldsReport(_Experiment, FoldComparison):
    """Two models' mean scores (`baseline`, `candidate`), their `difference`, and its `test`."""

    _title = "Cross-validation comparison"

    def _document(self) -> Document:
        return folds_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of each fold's two scores."""
        from ..views.charts import runs_chart

        return runs_chart(self, "fold")


class SeedsReport(_Experiment, SeedComparison):
    """The spread of two models' scores over training seeds, and how often each wins."""

    _title = "Comparison over seeds"

    def _document(self) -> Document:
        return seeds_document(self)

    def plot(self) -> alt.Chart:
        """Return an Altair chart of each seed's two scores."""
        from ..views.charts import runs_chart

        return runs_chart(self, "seed")
