"""Where a command's result goes, and the gates that decide its exit status."""

import sys
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from nereval.cli import console
from nereval.files.output import plain_name, refuse_overwrite, staged
from nereval.model.problems import InputError, choice
from nereval.model.result import Result
from nereval.options.gates import least_f1, notice_codes
from nereval.render.forms import FORMS, table_lines

KEYS = ("json", "form", "output", "plot", "fail_on", "fail_under")
_FORM_BY_SUFFIX = {
    ".txt": "table",
    ".json": "json",
    ".csv": "csv",
    ".md": "markdown",
    ".markdown": "markdown",
    ".tex": "latex",
}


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
        if self.output == "-":
            self.output = None
        self.form = self._chosen_form()
        choice("form", self.form, FORMS)
        self._check_gates()
        _refuse_losses([self.output, self.plot, *(path for path in outputs if path != "-")], ())
        if self.plot:
            from nereval.render.plots import check_target

            check_target(self.plot)

    def _chosen_form(self) -> str:
        if self.json:
            if self.form not in (None, "json"):
                raise InputError(f"--json and --as {self.form} ask for two forms.", "Pass one.")
            return "json"
        if self.form:
            return self.form
        if not self.output:
            return "table"
        suffix = plain_name(self.output).suffix.lower()
        if suffix not in _FORM_BY_SUFFIX:
            remedy = f"End it in one of {', '.join(_FORM_BY_SUFFIX)}, or pass --as."
            raise InputError("the extension names no form.", remedy, self.output)
        return _FORM_BY_SUFFIX[suffix]

    def _check_gates(self) -> None:
        self.fail_on = notice_codes(self.fail_on)
        if self.fail_under is not None:
            least_f1(self.fail_under)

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
        self._render_files(result)
        _refuse_losses([path for path, own in self.files.items() if not isinstance(own, Mapping)], inputs)
        # Printing may fail too, so the files replace the old ones only after it.
        with staged(self.files):
            self._print(result)
            console.show_notices(result.notices, self.most_places)
        codes = dict.fromkeys(notice.code for notice in result.notices)
        if met := [code for code in codes if code in self.fail_on or "any" in self.fail_on]:
            self.failures.append(f"--fail-on met {', '.join(met)}.")
        # The files are in place now, which status 2 would deny.
        with suppress(InputError):
            for path in self.files:
                console.say("wrote", path)
            for failure in self.failures:
                console.say("failed", failure)
        return 1 if self.failures else 0

    def _rendered(self, result: Result) -> str:
        return FORMS[self.form or "table"](result)

    def _render_files(self, result: Result) -> None:
        if self.output:
            self.files[self.output] = self._rendered(result)
        if self.plot:
            from nereval.render.plots import image, plot

            self.files[self.plot] = image(plot(result), self.plot)

    def _print(self, result: Result) -> None:
        if self.data is not None:
            console.write(self.data)
            console.show(table_lines(result, console.width()), sys.stderr)
        elif self.output:
            return
        elif self.form == "table":
            console.show(table_lines(result, console.width()), sys.stdout)
        else:
            console.write(self._rendered(result))


def _refuse_losses(outputs: list[str | None], inputs: Collection[str]) -> None:
    """Refuse to write over an input, a read-only file or a review that has decisions."""
    refuse_overwrite(outputs, inputs)
    if any(outputs):
        # Imported here, since most runs only print.
        from nereval.formats.reviews import refuse_decided

        refuse_decided(outputs)
