"""`metafs ui`: MLflow's pages, on loopback only."""

import os
import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from metafs.cli.terminal import Parser, say, warn
from metafs.errors import MetafsError
from metafs.jobs.tracking.describing import entry_of
from metafs.jobs.tracking.store import DATABASE, Store, configure_mlflow, plain_cause
from metafs.results.folder import find_runs

_HOST = "127.0.0.1"
_PORTS = range(5000, 5020)


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs ui", description="Serve the MLflow UI on this machine.")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=f"a sweep, a run, or where a {DATABASE} is")
    parser.add_argument("-p", "--port", type=int, help=f"by default the first free one from {_PORTS[0]}")
    arguments = parser.parse_args([f"--{word}" if word.startswith("port=") else word for word in argv])
    store, runs = _store_and_runs(arguments.folder)
    if store.uri.startswith("http"):
        say(f"Runs go to an MLflow server, which has its own UI: {store}")
        return 0
    port = _free_port(_PORTS if arguments.port is None else range(arguments.port, arguments.port + 1))
    say(f"Starting MLflow for {store}. Ctrl-C stops it.")
    configure_mlflow()
    experiment = _experiment_to_show(store, runs)
    threading.Thread(target=_announce, args=(port, experiment), daemon=True).start()
    _serve(store, port)
    return 0


def _store_and_runs(folder: Path | None) -> tuple[Store, list[Path]]:
    """A folder's own store, or else the usual store and the runs in the folder."""
    if folder is None:
        return Store.current(), []
    if (folder / DATABASE).is_file():
        return Store.at(folder / DATABASE), []
    runs = find_runs(folder.absolute())
    if not runs:
        raise MetafsError(f"{folder} holds no finished run and no {DATABASE}.")
    return Store.current(), runs


def _experiment_to_show(store: Store, runs: list[Path]) -> str | None:
    """That of the runs, which are logged if need be. Without any, that of the latest run in the store."""
    from metafs.jobs.tracking.logbook import Logbook

    try:
        logbook = Logbook(store)
        shown = logbook.latest()
        for run in runs:
            try:
                entry = entry_of(run)
                logbook.log(entry)
                shown = logbook.find(entry.id)
            except MetafsError as error:
                warn(f"Left out: {error}")
    except Exception as error:
        raise MetafsError(plain_cause(error)) from error
    return shown.info.experiment_id if shown else None


def _announce(port: int, experiment: str | None) -> None:
    while not _answers(port):
        time.sleep(0.2)
    say(f"MLflow is at http://{_HOST}:{port}. If an experiment shows no runs, choose Model training at the top left.")
    # MLflow's front page leads to its view for language models, where an experiment shows no runs.
    if experiment is not None:
        say(f"Latest runs: http://{_HOST}:{port}/#/experiments/{experiment}/runs?workflowType=machine_learning", "bold")


def _answers(port: int) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(_HOST, port, timeout=5)) as connection:
        connection.request("GET", "/health")
        return connection.getresponse().status == 200
    return False


def _serve(store: Store, port: int) -> None:
    from mlflow.cli import server

    options = ["--backend-store-uri", store.uri, "--workers", "1", "--host", _HOST, "--port", str(port)]
    if store.artifacts:
        options += ["--default-artifact-root", store.artifacts.as_uri(), "--no-serve-artifacts"]
    # Job execution serves language-model features, and starts a process for each kind of job.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    server.main([*options, "--uvicorn-opts=--no-access-log --log-level warning"], "metafs ui")


def _free_port(ports: range) -> int:
    for port in ports:
        try:
            with socket.create_server((_HOST, port)):
                return port
        except (OSError, OverflowError):
            continue
    raise MetafsError(f"Port {ports[0]} is not free. Choose another with --port.")
