import numpy as np
import pytest

from metafs.data.names import ABSENT, GeneIndex, gene_key, gene_names, positions, sample_key, strongest


def test_exact_spelling_wins_and_an_ambiguous_one_is_absent():
    assert positions(["abc", "ABC", "Abc", " de  f"], ["ABC", "abc", "DE F"]).tolist() == [1, 0, ABSENT, 2]
    assert positions(["X1.a"], ["2-a", "1-a"], sample_key).tolist() == [1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("ENSG00000141510.5", "ENSG00000141510.17"),
        ("ENSMUSG00000059552.5", "ENSMUSG00000059552"),
        ("HLA-A", "HLA.A"),
        ("1007_s_at", "X1007_s_at"),
        ("TP53|7157", "tp53"),
        ("TP53|7157", "TP53.7157"),
        ("MIR4640 /// DDR1", "DDR1"),
    ],
)
def test_two_spellings_of_a_gene_match_either_way(one, other):
    for wanted, offered in ((one, other), (other, one)):
        index = GeneIndex(["ACTB", offered])
        assert index.locate([wanted], None, np.zeros(2)).tolist() == [1]
        assert index.columns(wanted) == [1]


def test_different_genes_stay_apart():
    for one, other in [("AC004.1", "AC004.2"), ("ENSG00000182378.1", "ENSG00000182378.1_PAR_Y"), ("A-1", "A1")]:
        assert gene_key(one) != gene_key(other)
    assert GeneIndex(["?|100", "A|7"]).locate(["?|200", "B|7"], None, np.zeros(2)).tolist() == [ABSENT, ABSENT]
    assert GeneIndex(["Gene", "GENE"]).columns("GENE") == [1]


def test_a_symbol_stands_for_every_probe_and_the_brightest_specific_one_is_taken():
    index = GeneIndex(["p1", "p2", "p3", "p4", "p5"], ["TP53", "TP53", "WRAP53 /// TP53", "TP53", ""])
    assert index.columns("tp53") == [0, 1, 2, 3]
    assert index.columns("p2") == [1]
    brightness = np.array([5, 7, 9, np.nan, 1])
    found = index.locate(["q1", "p1", "WRAP53", "q2"], ["TP53", "TP53", "", ""], brightness)
    assert found.tolist() == [1, 0, 2, ABSENT]


def test_a_probe_number_of_another_platform_is_not_the_same_gene():
    assert GeneIndex(["1", "2"], ["EGFR", "TP53"]).locate(["1"], ["TP53"], np.zeros(2)).tolist() == [1]


def test_probes_of_one_gene_share_a_name():
    names = gene_names(["TP53", "TP53#2", "A|1", "?|2", "p"], ["", "", "", "", "LOC12 /// B /// C"])
    assert names == ["TP53", "TP53", "A", "?|2", "B"]


def test_the_strongest_probe_is_taken_in_each_sample():
    X = np.array([[1, 5, 9], [6, np.nan, 9]])
    np.testing.assert_equal(strongest(X, [[0, 1], [], [2]], "log2"), [[5, np.nan, 9], [6, np.nan, 9]])
    assert strongest(X, [[0, 1]], "ct").tolist() == [[1], [6]]
