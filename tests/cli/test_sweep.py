import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from metafs.cli.config.composer import Composer
from metafs.cli.config.grid import expand
from metafs.cli.config.overrides import read_overrides
from metafs.errors import MetafsError
from metafs.jobs.execute import execute
from metafs.jobs.source import load_task
from metafs.jobs.sweep import launcher, slurm
from metafs.jobs.sweep.plan import Plan, set_aside_outdated
from metafs.jobs.tracking.describing import entry_of
from metafs.results.versions import _own_versions
from metafs.validation.progress import Progress

SLURM = Path(__file__).parents[2] / "scripts" / "one-node-slurm"


def planned(*words):
    plan, composer = Plan(), Composer()
    plan.compose(expand(read_overrides(words, sweeping=True)[0], composer), composer.config)
    plan.look_up(Path("sweep").absolute(), "sweep", lambda data: None)
    return plan


def finish(plan):
    for job in plan.pending:
        execute(job, load_task(job.config), 1, Progress())


def test_a_failing_job_costs_only_itself(work):
    work.install_faulty_plugins()
    jobs = "optimizer=faulty,ga", "optimizer.fault=crash,error,nothing", "dataset=study.csv,absent.csv"
    code, output = work.command("-m", *work.quick, *jobs, "hydra.sweep.dir=sweep", "n_jobs=1")
    assert code == 1
    assert "6 of 8 jobs failed" in output
    for text in ("fault=crash: Its process died", "a bug in the plugin", "ga nb absent.csv", "ranked by held-out"):
        assert text in output
    assert "Traceback" not in output
    assert "a bug in the plugin" in Path("sweep/report.html").read_text()
    assert "Traceback" in Path("sweep/failures.txt").read_text()
    results = work.results("sweep").values()
    assert len(results) == len(work.tracked()) == 2
    assert len({result["heldout"]["splits"] for result in results}) == 1


def test_a_killed_sweep_resumes(work):
    work.install_faulty_plugins()
    Path("hang").touch()
    words = "-m", *work.quick, "dataset=study.csv", "optimizer=ga,faulty,aco", "optimizer.fault=hang", "n_jobs=1"
    process = work.start(*words, "hydra.sweep.dir=sweep")
    work.wait_for(lambda: Path("hanging").exists() or process.poll() is not None)
    children = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate(timeout=60)  # the pipe closes once the children have gone too
    assert len(children) == 2
    before = work.results("sweep")
    assert len(before) == 1

    Path("hang").unlink()
    code, output = work.command(*words, "hydra.sweep.dir=sweep")
    assert (code, "1 already done, 2 to run" in output) == (0, True), output
    after = work.results("sweep")
    assert after.items() >= before.items()
    tracked = {(run.data.tags["metafs.id"], run.info.status) for run in work.tracked()}
    assert tracked == {(result["id"], "FINISHED") for result in after.values()}
    assert len(work.tracked()) == 3

    Path("sweep").rename("resumed")
    finish(planned(*work.quick, "dataset=study.csv", "optimizer=ga,aco"))
    for name, result in work.results("sweep").items():
        assert (result["runs"], result["folds"]) == (after[name]["runs"], after[name]["folds"])


def test_only_the_same_settings_data_and_code_count_as_finished(work, monkeypatch):
    words = *work.quick, "dataset=study.csv", "validation=none"
    finish(planned(*words, "seed=0,1"))
    assert len(planned("seed=range(3)", *words[::-1], "n_jobs=1").finished) == 2
    assert not planned(*words, "optimizer.mutation=0.2").finished
    with monkeypatch.context() as patch:
        patch.setattr("metafs.results.versions._digest_with_helpers", lambda packages: "edited")
        assert not planned(*words).finished

    work.write_study("study.csv", seed=1)
    stale = planned(*words)
    assert not stale.finished
    finish(stale)
    assert len(work.results("sweep")) == 2
    assert (Path(stale.pending[0].folder) / "earlier" / "1" / "result.json").exists()


@pytest.mark.parametrize("changed", ["metafs", "source", "numpy"])
def test_a_folder_never_mixes_results_of_different_code(work, monkeypatch, changed):
    words = *work.quick, "dataset=study.csv", "validation=none"
    finish(planned(*words, "seed=0,1"))
    assert set_aside_outdated(Path("sweep").absolute(), planned(*words, "seed=0,2")) == 0
    monkeypatch.setitem(_own_versions(), changed, "other")
    resumed = planned(*words, "seed=0,2")
    assert not resumed.finished
    assert set_aside_outdated(Path("sweep").absolute(), resumed) == 2
    assert not work.results("sweep")
    finish(resumed)
    assert [result["versions"][changed] for result in work.results("sweep").values()] == ["other", "other"]
    assert len(list(Path("sweep").glob("*/earlier/1/result.json"))) == 2


def test_mlflow_marks_a_result_that_was_replaced(work):
    logbook = work.logbook()
    for seed in (0, 1):
        work.write_study("study.csv", seed)
        plan = planned(*work.quick, "dataset=study.csv", "validation=none")
        finish(plan)
        logbook.log(entry_of(Path(plan.pending[0].folder)))
    assert sorted(run.info.run_name for run in work.tracked()) == ["(replaced) ga nb study.csv", "ga nb study.csv"]


def test_data_that_changes_during_a_sweep_fails_the_job(work):
    plan = planned(*work.quick, "dataset=study.csv")
    work.write_study("study.csv", seed=1)
    with pytest.raises(MetafsError, match="changed after the sweep began"):
        finish(plan)


def test_slurm_gets_the_unfinished_jobs_and_a_lost_one_costs_only_itself(work, tmp_path, monkeypatch):
    pytest.importorskip("submitit")
    if not all(map(shutil.which, ("slurmctld", "slurmd", "sbatch", "munged"))) or os.geteuid():
        pytest.skip("needs root, and Debian's slurmctld, slurmd, slurm-client and munge")
    # SLURM reads % in a log's path as a pattern.
    work.path = work.path.rename(tmp_path / "cluster")
    monkeypatch.chdir(work.path)
    work.install_faulty_plugins()
    Path("hang").touch()
    finish(planned(*work.quick, "dataset=study.csv"))
    monkeypatch.setenv("MAX_ARRAY_SIZE", "2")
    words = "dataset=study.csv", "optimizer=ga,faulty,aco,de", "optimizer.fault=hang", "hydra.sweep.dir=sweep"
    process = work.start("-m", *work.quick, *words, "hydra/launcher=slurm", before=[SLURM])
    work.wait_for(lambda: Path("hanging").exists() or process.poll() is not None)
    psutil.Process(int(Path("parent").read_text())).kill()  # the array task, as a lack of memory would
    output = process.communicate(timeout=300)[0]
    assert process.returncode == 1
    assert "faulty nb study.csv fault=hang: It ended without a result" in output, output
    assert len(list(Path("sweep/.submitit").glob("*/*_submitted.pkl"))) == 3
    assert output.count("Submitting to SLURM") == 2
    assert len(work.results("sweep")) == len(work.tracked()) == 3


def test_a_finished_job_whose_files_show_late_has_not_failed(work, monkeypatch):
    [job] = planned(*work.quick, "dataset=study.csv", "validation=none").pending
    naps = []

    def sleep(seconds):
        naps.append(seconds)
        if len(naps) == 5:
            execute(job, load_task(job.config), 1, Progress())
            (next(Path("sweep/.launcher").iterdir()) / "0.ended").touch()

    pytest.importorskip("submitit")
    monkeypatch.setattr(launcher, "time", SimpleNamespace(sleep=sleep, monotonic=lambda: sum(naps)))
    monkeypatch.setattr(launcher._Array, "_launch", lambda self: None)
    monkeypatch.setattr(slurm.Queue, "holds_tasks", lambda self: False)
    monkeypatch.setattr(slurm, "_output", lambda *command: "1_0" if "--states=COMPLETED" in command else "")
    runner = launcher.Launcher(Composer(["hydra/launcher=slurm"]).compose, Path("sweep").absolute())
    assert list(runner.run([job], print)) == [(job, None)]
