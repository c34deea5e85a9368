from dataclasses import replace

import numpy as np
import pytest

from metafs import Dataset, MetafsError
from metafs.task.classes import positive_class
from metafs.task.keys import TaskKeys
from metafs.task.task import Task
from metafs.validation.resampling import Resampling

DATA = Dataset(
    "probes",
    np.random.default_rng(0).normal(size=(12, 5)) + np.array([5, 9, 7, 7, 7]),
    np.array(["case", "ctrl"] * 6),
    np.array(["1_at", "2_at", "3_at", "4_at", "5_at"]),
    np.array([f"s{number}" for number in range(12)]),
    symbols=np.array(["TP53", "TP53", "MYC", "ALB", ""]),
)


def roles(**keys):
    task = Task.of(DATA, TaskKeys(**keys))
    return task.required.tolist(), task.banned.tolist()


def test_genes_are_named_by_identifier_or_symbol_in_a_list_or_a_file(tmp_path):
    assert roles(ban="tp53,5_at") == ([], [0, 1, 4])
    assert roles(require=["TP53"]) == ([1], [0])
    assert roles(require="TP53", ban="2_at") == ([0], [1])
    (tmp_path / "genes.txt").write_text("gene\r\nMYC\r\n\r\nNOT_HERE\r\n")
    assert roles(candidates=str(tmp_path / "genes.txt"), require="ALB") == ([3], [0, 1, 4])


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"require": "MYC,EGFR"}, "EGFR, which probes lacks"),
        ({"ban": "EGFR"}, "EGFR, which probes lacks"),
        ({"require": "MYC", "ban": "3_at"}, "both required and banned"),
        ({"candidates": "MYC", "ban": "MYC"}, "no gene to choose from"),
        ({"positive": "tumour"}, "Unknown class"),
    ],
)
def test_roles_that_cannot_be_met_are_refused(keys, cause):
    with pytest.raises(MetafsError, match=cause):
        roles(**keys)


def test_the_checksum_covers_every_role():
    keyed = [Task.of(DATA, TaskKeys(**keys)) for keys in ({}, {"ban": "MYC"}, {"require": "MYC"})]
    batched = Task.of(replace(DATA, batches=np.repeat(["a", "b"], 6)))
    assert len({task.checksum for task in [*keyed, batched, keyed[0].take(np.arange(8))]}) == 5


@pytest.mark.parametrize(
    ("names", "positive"),
    [
        (["case", "ctrl"], "case"),
        (["normal", "tumour"], "tumour"),
        (["Liver Non-Tumor Tissue", "Liver Tumor Tissue"], "Liver Tumor Tissue"),
        (["ER+", "ER-"], "ER+"),
        (["mutant", "wild type"], "mutant"),
        (["high", "low"], "high"),
        (["adjacent normal", "non-small cell carcinoma"], "non-small cell carcinoma"),
        (["0", "1"], "1"),
    ],
)
def test_the_positive_class_is_the_one_that_is_no_control(names, positive):
    assert names[positive_class(names)] == positive


def test_a_patient_in_two_cohorts_is_not_learnt_from_when_either_is_left_out():
    groups = np.array([f"p{number}" for number in [0, *range(1, 11), 0]])
    task = Task.of(replace(DATA, cohorts=np.repeat(["a", "b"], 6), groups=groups))
    first, second = Resampling(name="cohorts").splits(task, 0)
    assert (first.train.tolist(), first.test.tolist()) == ([6, 7, 8, 9, 10], [0, 1, 2, 3, 4, 5])
    assert second.train.tolist() == [1, 2, 3, 4, 5]
    with pytest.raises(MetafsError, match="needs two or more cohorts"):
        Resampling(name="cohorts").splits(Task.of(DATA), 0)
