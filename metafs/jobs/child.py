"""Child processes that answer their parent's requests, a line of JSON each, and end when it does.

This is not loky, which would add 0.2 CPU seconds to every command, and whose pool fails all running jobs when one
worker dies. `python -m benchmarks.libraries` measures both.
"""

import gc
import json
import os
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def spare_the_collector() -> None:
    """The big libraries make a million lasting objects on import, and collecting among them finds nothing."""
    gc.set_threshold(50_000, 20, 20)


class Child:
    """The parent's end. `module` is run as a program, and answers through `Parent`."""

    def __init__(self, module: str) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", module],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            # Out of reach of the terminal's Ctrl-C, on which the parent decides what stops.
            start_new_session=True,
        )

    def ask(self, request: object, say: Callable[[str], None] = print) -> Any:
        """The child's answer, or ChildProcessError if it dies first."""
        assert self.process.stdin and self.process.stdout
        with suppress(OSError, ValueError):  # a closed pipe, whose cause is found below
            print(json.dumps(request, default=str), file=self.process.stdin, flush=True)
        while (line := self.process.stdout.readline()).endswith("\n"):
            message = json.loads(line)
            if "answer" in message:
                return message["answer"]
            say(message["say"])
        code = self.close()
        raise ChildProcessError(signal.strsignal(-code) if code < 0 else f"exit code {code}")

    def close(self) -> int:
        """Tell the child to end, and return its exit code."""
        assert self.process.stdin
        with suppress(OSError):
            self.process.stdin.close()
        return self.process.wait()


class Parent:
    """The child's end. When the parent closes it or dies, the child exits at once, or as soon as `busy` is free."""

    def __init__(self) -> None:
        spare_the_collector()
        self.busy = threading.Lock()
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sending = threading.Lock()
        # Whatever plugins and libraries print must not mix with the messages.
        self._out = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)
        threading.Thread(target=self._listen, daemon=True).start()

    def serve(self, answer: Callable[[Any], object]) -> NoReturn:
        while True:
            self._send({"answer": answer(self._requests.get())})

    def say(self, text: str) -> None:
        self._send({"say": text})

    def _send(self, message: object) -> None:
        with self._sending, suppress(OSError):
            print(json.dumps(message), file=self._out, flush=True)

    def _listen(self) -> None:
        with os.fdopen(os.dup(0)) as lines:
            for line in lines:
                if line.endswith("\n"):
                    self._requests.put(json.loads(line))
        self.busy.acquire(timeout=10)
        os._exit(0)
