from pathlib import Path

import pytest

from metafs.results.leaderboard import CONTROL, Leaderboard, place


def rerun(stored, change=lambda problem: None):
    """A fresh contest in which a newcomer did as `climb` did."""
    fresh = stored.model_copy(deep=True)
    for problem in fresh.problems:
        problem.optimizers = {CONTROL: problem.optimizers[CONTROL], "ga": problem.optimizers["climb"]}
    change(fresh.problems[0])
    return fresh


def test_the_stored_study_has_no_gap():
    board = Leaderboard.load()
    assert [contest.name for contest in board.contests] == ["formula + distilled", "knn + penalized"]
    for contest in board.contests:
        assert len(contest.problems) == 12 and len(contest.optimizers) > 100
        for problem in contest.problems:
            assert list(problem.optimizers) == contest.optimizers and len(problem.unsearched) == 2
            for trial in problem.optimizers.values() if problem.exact else ():
                assert all(own <= best + 1e-9 for own, best in zip(trial.fitness, problem.exact.fitness, strict=True))


def test_a_newcomer_with_a_stored_name_replaces_nothing():
    stored = Leaderboard.load().contests[0]
    placed = place(stored, rerun(stored))
    assert placed.changed == [] and placed.contest.optimizers == [*stored.optimizers, "ga (new)"]


@pytest.mark.parametrize(
    "change",
    [
        lambda problem: setattr(problem, "checksum", "other data"),
        lambda problem: setattr(problem.optimizers[CONTROL], "heldout", 0.123),
        lambda problem: problem.optimizers[CONTROL].fitness.reverse(),
        lambda problem: problem.optimizers[CONTROL].fitness.pop(),
    ],
)
def test_a_problem_whose_control_has_changed_is_named_and_left_out(change):
    stored = Leaderboard.load().contests[0]
    placed = place(stored, rerun(stored, change))
    assert placed.changed == [stored.problems[0].dataset] and len(placed.contest.problems) == 11


def test_one_command_places_an_optimizer_on_problems_that_are_still_the_stored_ones(metafs):
    """If the control's results have moved, store the study anew: see benchmarks/field.py."""
    code, output = metafs("leaderboard", "optimizer=ga", "dataset=colon", "n_jobs=1", "hydra.sweep.dir=new")
    assert code == 0 and "4 jobs" in output and "left out" not in output, output
    assert output.count("ga (new) takes place") == 2
    assert "ga (new)" in Path("new/leaderboard.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("optimizer=ga budget=9", "does not take budget"),
        ("optimizer=random", "controls"),
        ("optimizer=ga dataset=lung_cancer", "lung_cancer"),
        ("n_jobs=1", "Name the optimizer"),
    ],
)
def test_other_problems_are_refused(metafs, words, cause):
    code, output = metafs("leaderboard", *words.split())
    assert code == 1 and cause in output
