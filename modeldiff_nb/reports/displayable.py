"""The views that every result has."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, ClassVar

from ..storage.strict_json import plain_fields, save_json
from ..storage.writing import PathLike, save
from ..views.formats.console import ConsoleText
from ..views.formats.document import Document
from ..views.formats.html import as_fragment, as_page
from ..views.formats.markdown import as_markdown
from ..views.formats.text import as_text
from .tracking import log_to_mlflow


class Displayable(ABC):
    _title: ClassVar[str]
    _derived: ClassVar[tuple[str, ...]] = ("headline",)  # What a file holds beside the fields.
    _is_suite: ClassVar[bool] = False

    @abstractmethod
    def _document(self) -> Document: ...

    def to_dict(self) -> dict[str, Any]:
        """Return the result as JSON types. It holds no model and no rows.

        Returns
        -------
        dict
        """
        return plain_fields(self, *self._derived)

    @property
    def headline(self) -> str:
        """The result in one sentence."""
        return ConsoleText(self._document().headline)

    def summary(self) -> str:
        """Return the result as plain text, headline first.

        Returns
        -------
        str
        """
        return ConsoleText(as_text(self._document().condensed()))

    def to_json(self, path: PathLike | None = None, *, indent: int | None = 2) -> str:
        """Return the result as strict JSON.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to.
        indent : int or None, default 2
            The spaces for each level of nesting. None gives one line.

        Returns
        -------
        str
        """
        return save_json(self.to_dict(), path, indent, self._is_suite)

    def to_markdown(self, path: PathLike | None = None) -> str:
        """Return the result as a pull request comment: the decision first, and the rest folded.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to.

        Returns
        -------
        str
        """
        return save(as_markdown(self._document()), path)

    def to_html(self, path: PathLike | None = None) -> str:
        """Return the result as one HTML page that works offline.

        Parameters
        ----------
        path : str or path-like, optional
            A file to write it to.

        Returns
        -------
        str
        """
        return save(as_page(self._document(), self._title), path)

    def to_mlflow(self) -> None:
        """Log the figures, the status, the page and the JSON to the active MLflow run.

        That is the run of ``mlflow.start_run()``, or else the one that ``MLFLOW_RUN_ID`` names.
        Everything is logged under ``modeldiff``. It needs the extra ``mlflow``.
        """
        log_to_mlflow(self.to_dict(), str.__str__(self.headline), self.to_html())

    def _repr_html_(self) -> str:
        return as_fragment(self._document())

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: " + self.headline + ">"

    def __str__(self) -> str:
        return str(ConsoleText(repr(self)))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(repr(self))


class Gate(Displayable):
    """A result with an `overall_status`, which a doubt keeps from passing if it is `strict`."""

    def raise_for_status(self, strict: bool | None = None) -> None:
        """Raise an `AssertionError` with the summary, unless `overall_status` is "pass".

        A report fails if the candidate is worse overall, in a significant region or in a declared
        segment. An empty suite never passes.

        Parameters
        ----------
        strict : bool, optional
            Overrides the result's own. Pass False to let a doubt pass.
        """
        __tracebackhide__ = True
        if (result := self._held_to(strict)).overall_status != "pass":
            raise AssertionError(result.summary())

    def _held_to(self: Any, strict: bool | None) -> Any:
        return self if strict is None else replace(self, strict=strict)
