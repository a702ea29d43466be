"""The demo's `web` and `worker`: real processes, kept away from the user's own settings."""

import asyncio
import json
import os
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from signoff.demo.postgres_host import last_lines
from signoff.workflow.errors import Refused

START_SECONDS = 90
LOOK_SECONDS = 0.05

# libpq obeys PGHOSTADDR over a URL's host, LangGraph sends traces wherever LANGSMITH_* says,
# and a proxy would stand between us and the stand-in.
_USER_SETTING = re.compile(
    r"(SLACK_|STRIPE_|SIGNOFF_(?!TRACEBACK)|PG|LANGSMITH_|LANGCHAIN_).*|DATABASE_URL|PORT|.*_PROXY",
    re.IGNORECASE,
)

State = Literal["stopped", "starting", "running"]


def forget_user_settings() -> None:
    """Drop whatever could lead this process, or a child of it, to something real."""
    for name in list(filter(_USER_SETTING.fullmatch, os.environ)):
        del os.environ[name]


class Process:
    """One verb of `signoff`, which can be killed and started again."""

    def __init__(self, verb: str, folder: Path, settings: Mapping[str, str]) -> None:
        self.verb = verb
        self._folder = folder
        self._settings = settings
        self._log = folder / f"{verb}.log"
        self._child: subprocess.Popen[bytes] | None = None
        self._greeting: dict[str, Any] | None = None

    @property
    def pid(self) -> int | None:
        """None unless it is alive."""
        return self._child.pid if self._child and self._child.poll() is None else None

    @property
    def state(self) -> State:
        if self.pid is None:
            return "stopped"
        return "running" if self._greeting else "starting"

    @property
    def last_words(self) -> str:
        return last_lines(self._log.read_text(errors="replace")) if self._log.exists() else ""

    async def start(self) -> dict[str, Any]:
        """Start it unless it is alive, and return the log entry in which it says it is ready."""
        if self.pid is None:
            self._spawn()
        deadline = asyncio.get_running_loop().time() + START_SECONDS
        while self.pid and asyncio.get_running_loop().time() < deadline:
            self._greeting = self._greeting or self._logged(f"{self.verb}_ready")
            if self._greeting:
                return self._greeting
            await asyncio.sleep(LOOK_SECONDS)
        self.kill()
        raise Refused(f"`signoff {self.verb}` did not start.\n{self.last_words}".strip())

    def kill(self) -> int | None:
        """SIGKILL, and its exit status. Not a coroutine, so no cancellation can cut it short."""
        if self._child is None:
            return None
        self._child.kill()
        return self._child.wait()

    def _spawn(self) -> None:
        self._greeting = None
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", "signoff", self.verb],
                env={**os.environ, **self._settings},
                # It reads `.env` and signoff.toml from its working folder.
                cwd=self._folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )

    def _logged(self, event: str) -> dict[str, Any] | None:
        lines = self._log.read_bytes().split(b"\n")[:-1]  # the last may be half written
        entries = (json.loads(line) for line in lines if line.startswith(b"{"))
        return next((entry for entry in entries if entry.get("event") == event), None)
