"""What `verify` found in one problem."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Finding:
    """An error makes a wrong mark possible. A warning makes the problem weaker than it could be."""

    is_error: bool
    message: str
    seed: int | None


@dataclass
class Report:
    problem: str
    findings: list[Finding] = field(default_factory=list)
    mutants: int = 0
    survivors: list[str] = field(default_factory=list)
    _kinds: set[str] = field(default_factory=set)

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]

    def error(self, what: str, detail: str = "", seed: int | None = None) -> None:
        self._add(what, Finding(True, f"{what}{detail and ': ' + detail}", seed))

    def warn(self, what: str, detail: str = "", seed: int | None = None) -> None:
        self._add(what, Finding(False, f"{what}{detail and ': ' + detail}", seed))

    def _add(self, what: str, finding: Finding) -> None:
        """The first seed that shows a fault is enough."""
        if what not in self._kinds:
            self._kinds.add(what)
            self.findings.append(finding)
