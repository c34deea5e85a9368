"""`metafs ui`: MLflow's pages, on loopback only."""

import os
import socket
import sys
from pathlib import Path

from metafs.cli.terminal import Parser, say
from metafs.errors import MetafsError
from metafs.jobs.tracking.store import DATABASE, Store, configure_mlflow

_HOST = "127.0.0.1"
_PORTS = range(5000, 5020)


def main(argv: list[str]) -> int:
    parser = Parser(prog="metafs ui", description="Serve the MLflow UI on this machine.")
    parser.add_argument("folder", nargs="?", type=Path, metavar="DIR", help=f"holds {DATABASE}; by default outputs")
    parser.add_argument("-p", "--port", type=int, help=f"by default the first free one from {_PORTS[0]}")
    arguments = parser.parse_args([f"--{word}" if word.startswith("port=") else word for word in argv])
    store = Store.at(arguments.folder / DATABASE) if arguments.folder else Store.current()
    if store.uri.startswith("http"):
        say(f"Runs go to an MLflow server, which has its own UI: {store}")
        return 0
    if arguments.folder and not (arguments.folder / DATABASE).is_file():
        raise MetafsError(f"{arguments.folder} holds no {DATABASE}. Log its runs with: metafs track {arguments.folder}")
    port = _free_port(_PORTS if arguments.port is None else range(arguments.port, arguments.port + 1))
    configure_mlflow()
    with store.lock():
        store.prepare()
    say(f"MLflow is starting at http://{_HOST}:{port} for {store}. Ctrl-C stops it.")
    # MLflow's front page leads to its view for language models, where an experiment shows no runs.
    if (experiment := store.latest_experiment()) is not None:
        say(f"Latest runs: http://{_HOST}:{port}/#/experiments/{experiment}/runs?workflowType=machine_learning", "bold")
    say("If an experiment shows no runs, choose Model training at the top left.")
    command = [sys.executable, "-P", "-m", "mlflow", "server", "--backend-store-uri", store.uri, "--workers", "1"]
    if store.artifacts:
        command += ["--default-artifact-root", store.artifacts.as_uri(), "--no-serve-artifacts"]
    # Job execution serves language-model features, and starts a process for each kind of job.
    os.environ.setdefault("MLFLOW_SERVER_ENABLE_JOB_EXECUTION", "false")
    sys.stdout.flush()
    os.execv(sys.executable, [*command, "--uvicorn-opts=--no-access-log", "--host", _HOST, "--port", str(port)])


def _free_port(ports: range) -> int:
    for port in ports:
        try:
            with socket.create_server((_HOST, port)):
                return port
        except (OSError, OverflowError):
            continue
    raise MetafsError(f"Port {ports[0]} is not free. Choose another with --port.")
