"""Libraries that only some features need."""

from __future__ import annotations

import importlib
from typing import Any

from .errors import MissingExtraError


def import_extra(module: str, extra: str, purpose: str) -> Any:
    """Return a module, or raise an error that names the extra which installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"{purpose} needs {module.partition('.')[0]}, which cannot be imported ({error}). "
            f"Install modeldiff-nb with the extra {extra!r}: in a clone, pip install '.[{extra}]'."
        ) from None
