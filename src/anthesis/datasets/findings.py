"""The report on a labelled set: what was wrong, what was left out and what was assumed."""

from collections import defaultdict
from pathlib import Path

from anthesis.errors import UserError
from anthesis.layouts.scan import shown_name

MISSING = "Images that the labels name but that are missing"
UNLABELLED = "Images with no label, left out"
_CASES_SHOWN = 10


class NoSuchLabelsError(UserError):
    """The set has no labels for this kind of model, though it may for another."""


class Findings:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._remarks: list[str] = []
        self._cases: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def name(self, path: Path) -> str:
        inside = path.is_relative_to(self.root)
        return shown_name((path.relative_to(self.root) if inside else path).as_posix())

    def say(self, remark: str) -> None:
        self._remarks.append(remark)

    def add(self, heading: str, case: str | Path) -> None:
        self._cases[heading][self.name(case) if isinstance(case, Path) else case] = None

    def lines(self) -> list[str]:
        lines = list(self._remarks)
        for heading, cases in self._cases.items():
            shown = list(cases)[:_CASES_SHOWN]
            more = f"; and {len(cases) - len(shown):,} more" if len(cases) > len(shown) else ""
            lines.append(f"{heading} ({len(cases):,}): {'; '.join(shown)}{more}.")
        return lines

    def refusal(self, message: str, error: type[UserError] = UserError) -> UserError:
        """What was found on the way is often the cause, so it follows the message."""
        return error("\n  ".join([message, *self.lines()]))
