"""Where a command's result goes, and the gates that decide its exit status."""

import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from nereval.cli import console
from nereval.files.output import refuse_overwrite, write_files
from nereval.model.notice import CODES
from nereval.model.problems import InputError, choice
from nereval.model.result import Result
from nereval.render.forms import FORMS, form_of, table_lines

KEYS = ("json", "form", "output", "plot", "fail_on", "fail_under")


@dataclass
class Output:
    """Checked before any work is done; nothing is written until everything has been rendered."""

    json: bool = False
    form: str | None = None
    output: str | None = None
    plot: str | None = None
    fail_on: list[str] = field(default_factory=list)
    fail_under: float | None = None
    files: dict[str, str | bytes | Mapping[str, str]] = field(default_factory=dict)
    """Further files that the command makes."""
    data: str | None = None
    """Data for standard output, which then sends the result's table to standard error."""
    failures: list[str] = field(default_factory=list)
    most_places: int = 3
    from_config: Collection[str] = ()
    """The options that came from a project's settings, and not from flags."""

    def check(self, outputs: Iterable[str | None]) -> None:
        """Refuse settings that could only fail after the work."""
        self.output = None if self.output == "-" else self.output
        if self.json and self.form not in (None, "json"):
            raise InputError(f"--json and --as {self.form} ask for two forms.", "Pass one.")
        self.form = "json" if self.json else self.form or (form_of(self.output) if self.output else "table")
        choice("form", self.form, FORMS)
        self.fail_on = [code for given in self.fail_on for code in given.split(",")]
        for code in self.fail_on:
            choice("notice", code, dict.fromkeys(("any", *CODES)))
        if self.fail_under is not None and not 0 <= self.fail_under <= 1:
            raise InputError(f"--fail-under is {self.fail_under:g}.", "Give a fraction of 1, such as 0.85.")
        refuse_overwrite([self.output, self.plot, *(path for path in outputs if path != "-")], ())
        if self.plot:
            from nereval.render.plots import check_target

            check_target(self.plot)

    @property
    def is_summary(self) -> bool:
        """Whether the form shows the result's tables, and not every record."""
        return self.form not in ("json", "csv")

    def gate(self, f1: float | None) -> None:
        """Hold an F1 to `--fail-under`."""
        if self.fail_under is None:
            return
        if f1 is None:
            self.failures.append("There is no F1 to hold to --fail-under.")
        elif not f1 >= self.fail_under:
            self.failures.append(f"F1 is {f1:.6g}, under --fail-under {self.fail_under:g}.")

    def deliver(self, result: Result, inputs: Collection[str]) -> int:
        """Write and print the result, and return the exit status. No input is ever overwritten."""
        render = FORMS[self.form or "table"]
        if self.output:
            self.files[self.output] = render(result)
        if self.plot:
            from nereval.render.plots import image, plot

            self.files[self.plot] = image(plot(result), self.plot)
        refuse_overwrite((path for path, own in self.files.items() if not isinstance(own, Mapping)), inputs)
        write_files(self.files)
        if self.data is not None:
            console.write(self.data)
            console.show(table_lines(result, console.width()), sys.stderr)
        elif not self.output and self.form == "table":
            console.show(table_lines(result, console.width()), sys.stdout)
        elif not self.output:
            console.write(render(result))
        console.show_notices(result.notices, self.most_places)
        for path in self.files:
            console.say("wrote", path)
        if codes := dict.fromkeys(
            n.code for n in result.notices if n.code in self.fail_on or "any" in self.fail_on
        ):
            self.failures.append(f"--fail-on met {', '.join(codes)}.")
        for failure in self.failures:
            console.say("failed", failure)
        return int(bool(self.failures))
