"""Shows what the program prints, with its lines of progress as a bar."""

import re
import sys

from tqdm import tqdm

PREFIX = "tvbo_mc: "
PROGRESS = re.compile(r" *([\d.]+)% of the work, (.*)")
STAGE = re.compile(r"[a-z' ]+, (\d+% done, )?[\d. a-z]+ so far|pilot for target_se: .*")
OPENING = re.compile(r"(?:starting|continuing) (.*): \d+ cells? of .*|(.*) is complete already")
CLOSING = re.compile(r"wrote .* in .*; rank 0 dealt out .*")
RULE = re.compile("-{40,}")  # Open MPI puts one above and below each of its notices.


def is_watched() -> bool:
    """Whether a person is looking at the bar, which would otherwise fill a log."""
    return sys.stderr.isatty() or "ipykernel" in sys.modules


class Console:
    """Sorts the program's output into progress, messages and the plug-ins' own prints.

    A message that may end up in an exception is held back, so that it is shown only once.
    """

    def __init__(self, shows_progress: bool) -> None:
        self.output: str | None = None
        """The result file, once the program has named it."""
        self._bar = tqdm(
            total=100, bar_format="{bar:20} {n:3.0f}% {desc}", disable=not shows_progress
        )
        self._messages: list[str] = []
        self._notices: list[str] = []
        self._shown = 0
        self._last_lines: list[str] = []
        self._in_message = self._in_notice = self._is_within_line = False
        self._is_drawn = True

    def take_output(self, text: str) -> None:
        """Takes any piece of standard output, such as a debugger's prompt."""
        if self._is_drawn:
            self._bar.clear()
        self._is_drawn, self._is_within_line = False, not text.endswith("\n")
        print(text, end="", flush=True)

    def take_line(self, line: str) -> None:
        """Takes a line of standard error."""
        continues = self._in_message and line.startswith(("Traceback", "  "))
        self._in_message = False
        if progress := PROGRESS.fullmatch(line):
            self._show_progress(float(progress[1]), progress[2])
        elif RULE.fullmatch(line):
            self._in_notice = not self._in_notice
        elif continues:
            self._messages[-1] += f"\n{line}"
            self._in_message = True
        elif line.startswith(PREFIX):
            self._messages.append(line.removeprefix(PREFIX))
            self._in_message = True
        elif opening := OPENING.fullmatch(line):
            self.output = opening[1] or opening[2]
            self._show_progress(0, line)
        elif CLOSING.fullmatch(line):
            self._show_progress(100, line.rpartition(";")[0])
        elif STAGE.fullmatch(line):
            self._show_progress(0, line)
        elif self._in_notice:
            self._notices.append(line)
        else:
            self._last_lines = [*self._last_lines[-9:], line]
            tqdm.write(line, sys.stderr)

    def close(self, is_complete: bool) -> None:
        if is_complete:
            self._bar.n = 100
        self._bar.leave = self.output is not None
        self._bar.close()

    def reason(self) -> str:
        """The program's own messages or, if it never got so far, the launcher's."""
        return "\n".join(self._messages or self._notices or self._last_lines).strip()

    def show_messages(self) -> None:
        """Shows the first line of each that has been held back."""
        for message in self._messages[self._shown :]:
            tqdm.write(PREFIX + message.partition("\n")[0], sys.stderr)
        self._shown = len(self._messages)

    def _show_progress(self, percent: float, text: str) -> None:
        if percent < 100:  # A run that goes on must not keep a failure to itself.
            self.show_messages()
        self._bar.n = percent
        self._bar.set_description_str(text, refresh=not self._is_within_line)
        self._is_drawn = not self._is_within_line
