import numpy as np
import pytest

from metafs.data.batches import MISSING_BATCH, find_batches
from metafs.data.study import Study
from metafs.errors import MetafsError

Y = ["case"] * 12 + ["control"] * 12


def cycle(*values):
    return [values[index % len(values)] for index in range(len(Y))]


def found(fields, named=None, taken=()):
    study = Study(np.zeros((len(Y), 1)), ["G"], fields=fields)
    return find_batches(study, Y, named, taken), " ".join(study.notes)


BATCH_NAMES = """batch Batch_ID batchid SeqBatch batch1 rna_batch_2019 Plate plate_no hospital tissue_source_site
site study_site Centre medical_center scan_date date_of_hybridization flow_cell Sentrix_ID batch:ch1
study TMT_plex"""


@pytest.mark.parametrize("column", BATCH_NAMES.split())
def test_a_batch_column_is_recognised_and_named_in_a_note(column):
    batches, note = found({column: cycle("A", "B", "C")})
    assert batches.columns == [column]
    assert batches.names == cycle("A", "B", "C")
    assert f"3 batches, going by '{column}'" in note


OTHER_NAMES = """tumor_site primary_site site_of_resection biopsy_site tissue_site germinal_center plate_position
platelets hospital_days died_in_hospital date_of_diagnosis sex id"""


@pytest.mark.parametrize("column", OTHER_NAMES.split())
def test_other_columns_are_not_batches(column):
    assert found({column: cycle("1", "2", "3")}) == (None, "")


@pytest.mark.parametrize(
    ("values", "is_batch"),
    [
        (["Left colon", "Rectum", "Splenic flexure"], False),
        (["lymph_node", "liver"], False),
        (["Leeds", "Liverpool", "Cologne"], True),
        (["Royal Chest Hospital", "Breast Clinic"], True),
    ],
)
def test_a_site_is_judged_by_its_values(values, is_batch):
    assert (found({"site": cycle(*values)})[0] is not None) == is_batch


def test_one_value_or_a_value_for_each_sample_is_no_batch():
    own = [f"SRR{index}" for index in range(23)] + ["SRR0"]
    assert found({"batch": cycle("A"), "run": own, "plate": cycle("NA")})[0] is None
    assert "one batch" in found({"day": cycle("A")}, "day")[1]
    with pytest.raises(MetafsError, match="nearly every sample"):
        found({"run": own}, "run")


def test_a_missing_batch_is_one_more_and_spellings_are_merged():
    batches, note = found({"batch": cycle("b1", "B1", "b2", "NA", "", "b2")})
    assert batches.names == cycle("B1", "B1", "b2", MISSING_BATCH, MISSING_BATCH, "b2")
    assert "the 8 with no value" in note


def test_the_user_overrules():
    fields = {"batch": cycle("A", "B"), "kit": cycle("x", "y", "z")}
    assert found(fields, "none") == (None, "")
    assert found(fields, "Kit")[0].columns == ["kit"]
    assert len(set(found(fields, "batch,kit")[0].names)) == 6
    assert found(fields, taken=["batch"])[0] is None
    assert found(fields, "batch", taken=["batch"])[0].columns == ["batch"]
    with pytest.raises(MetafsError, match="kitt"):
        found(fields, "kitt")


def test_a_cohort_column_that_restates_the_classes_is_no_batch_but_a_batch_column_is():
    assert found({"cohort": Y})[0] is None
    assert found({"batch": Y})[0].names == Y


def test_several_columns_are_combined_while_the_batches_stay_large_enough():
    confounded = ["H1"] * 10 + ["H2"] * 14
    batches, note = found({"lane": cycle(*"12345"), "plate": cycle("P1", "P2"), "hospital": confounded})
    assert batches.columns == ["hospital", "plate"]
    assert batches.names[:2] == ["H1 / P1", "H1 / P2"]
    assert "'lane' too would leave them too small" in note
