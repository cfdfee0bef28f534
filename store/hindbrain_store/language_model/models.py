"""What the library returns about the language model."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ModelUse:
    backend: str
    tokens_today: int
    """Since midnight UTC."""
    daily_cap: int
    tokens: int
    calls: int
    problems: list[str]
    """Of the last day, latest first."""
