"""`signoff demo` as a real process, in a session of its own so that its children can be found."""

import os
import re
import select
import signal
import subprocess
from contextlib import suppress

from tests.processes import SIGNOFF

PATIENCE = 120
URL = r"http://127\.0\.0\.1:\d+/"


class Demo:
    def __init__(self, *args, cwd, env=None, terminal=False):
        self._output, writer = os.openpty() if terminal else os.pipe()
        self._read = b""
        self.process = subprocess.Popen(
            [*SIGNOFF, "demo", *args],
            env=os.environ | (env or {}),
            cwd=cwd,
            stdin=writer if terminal else subprocess.DEVNULL,
            stdout=writer,
            stderr=writer,
            start_new_session=True,
            preexec_fn=_heed_signals,
        )
        os.close(writer)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(PATIENCE)
        os.close(self._output)

    @property
    def said(self):
        return self._read.decode(errors="replace")

    def until_it_says(self, pattern):
        while not (found := re.search(pattern, self.said)):
            assert self._read_more(), f"it ended without saying {pattern!r}:\n{self.said}"
        return found[0]

    def press_ctrl_c(self):
        # A terminal signals the whole group.
        os.killpg(self.process.pid, signal.SIGINT)

    def wait(self):
        while self._read_more():
            pass
        return self.process.wait(PATIENCE)

    def _read_more(self):
        assert select.select([self._output], [], [], PATIENCE)[0], f"it hangs:\n{self.said}"
        more = b""
        with suppress(OSError):  # how a pty says that its other end has closed
            more = os.read(self._output, 65536)
        self._read += more
        return bool(more)


def _heed_signals():
    """Under nohup, or in the background, a child would inherit that these are ignored."""
    for number in (signal.SIGHUP, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)
