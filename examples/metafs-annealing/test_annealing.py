from metafs_annealing import Annealing

from metafs.testing import check_plugin


def test_annealing_keeps_the_contract():
    check_plugin(Annealing)
    check_plugin(Annealing(chains=1, heat=1.0))
