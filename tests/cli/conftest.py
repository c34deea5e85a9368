import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from metafs.cli import main
from metafs.jobs.tracking.store import Store, configure_mlflow
from metafs.results.folder import find_runs

QUICK = ["optimizer=ga", "classifier=nb", "prefilter=snr", "fitness=penalized", "budget=100", "validation.repeats=1"]

FAULTY_PLUGINS = """
import os, pathlib, time
from metafs.api import Optimizer, hookimpl

class Faulty(Optimizer):
    name = "faulty"
    fault: str = "nothing"

    def start(self, space):
        self.space = space
        if self.fault == "crash":
            os.kill(os.getpid(), 9)
        if self.fault == "error":
            raise RuntimeError("a bug in the plugin")
        if self.fault == "hang" and pathlib.Path("hang").exists():
            pathlib.Path("parent").write_text(str(os.getppid()))
            pathlib.Path("hanging").touch()
            while pathlib.Path("hang").exists():
                time.sleep(0.05)
        print("plugins may print")

    def ask(self):
        return self.space.rng.random((20, self.space.genes)) < 0.2

    def tell(self, outcome):
        pass

@hookimpl
def metafs_optimizers():
    return [Faulty]
"""


class Workplace:
    """An empty working directory, with a small study in it and ways to run the command there."""

    quick = QUICK

    def __init__(self, path, monkeypatch):
        self.path, self.monkeypatch, self.started = path, monkeypatch, []
        self.write_study("study.csv")

    def write_study(self, name, seed=0, genes=None):
        rng = np.random.default_rng(seed)
        y = np.repeat(["healthy", "ill"], 15)
        frame = pd.DataFrame(rng.normal(size=(30, 12)), columns=genes or [f"g{i}" for i in range(12)])
        frame.iloc[15:, :3] += 1.5
        frame.insert(0, "class", y)
        frame.index = [f"s{i}" for i in range(30)]
        frame.to_csv(self.path / name, index_label="sample")

    def install_faulty_plugins(self):
        site = self.path / "site"
        (site / "faulty-1.0.dist-info").mkdir(parents=True)
        (site / "faulty-1.0.dist-info" / "METADATA").write_text("Name: faulty\nVersion: 1.0\n")
        (site / "faulty-1.0.dist-info" / "entry_points.txt").write_text("[metafs]\nfaulty = faulty\n")
        (site / "faulty.py").write_text(FAULTY_PLUGINS)
        self.monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)

    def start(self, *words, before=()):
        command = [*before, sys.executable, "-m", "metafs", *words]
        self.started.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))
        return self.started[-1]

    def command(self, *words, before=()):
        process = self.start(*words, before=before)
        output = process.communicate(timeout=400)[0]
        return process.returncode, output

    def results(self, folder):
        return {run.name: json.loads((run / "result.json").read_text()) for run in find_runs(Path(folder))}

    def client(self):
        from mlflow import MlflowClient

        return MlflowClient(Store.current().uri)

    def logbook(self):
        from metafs.jobs.tracking.logbook import Logbook

        return Logbook(Store.current())

    def tracked(self):
        client = self.client()
        return client.search_runs([experiment.experiment_id for experiment in client.search_experiments()])

    def wait_for(self, condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline, "timed out"
            time.sleep(0.05)

    @contextmanager
    def server(self, *command):
        """Runs `command --port N` until the block ends, and gives its address."""
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        address = f"http://127.0.0.1:{port}"
        with open("server.log", "w") as log:
            process = subprocess.Popen([sys.executable, "-m", *command, "--port", str(port)], stdout=log)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

        def answers():
            assert process.poll() is None
            with suppress(OSError), opener.open(f"{address}/health", timeout=5):
                return True

        try:
            self.wait_for(answers)
            yield address
        finally:
            stop(process)


def stop(process):
    if process.poll() is None:
        for member in [*psutil.Process(process.pid).children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        process.wait()


@pytest.fixture
def work(tmp_path, monkeypatch):
    folder = tmp_path / "50% done?"  # both signs mean something in a database URI
    folder.mkdir()
    monkeypatch.chdir(folder)
    for name in ("MLFLOW_TRACKING_URI", "MLFLOW_EXPERIMENT_NAME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    configure_mlflow()
    workplace = Workplace(folder, monkeypatch)
    yield workplace
    for process in workplace.started:
        stop(process)


class NoTracker:
    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def log(self, folder):
        pass

    def wait(self):
        return 0, {}


@pytest.fixture
def metafs(work, monkeypatch, capsys):
    """The command in this process and without MLflow, which takes a hundredth of the time."""
    for module in ("start", "repeat"):
        monkeypatch.setattr(f"metafs.cli.{module}.Tracker", NoTracker)

    def call(*words):
        code = main(words)
        return code, "".join(capsys.readouterr())

    return call
