import pytest

from metafs.registry import registry
from metafs.testing import checks_for

EXTRAS = ("nevergrad", "niapy", "pymoo")
CASES = [
    pytest.param(kind, name, check, id=f"{kind}-{name}-{check.__name__}")
    for kind, names in registry().entries.items()
    for name in names
    for check in checks_for(kind, names[name][0].plugin.targets)
]


def test_every_kind_has_plugins_and_all_of_them_load():
    assert all(registry().entries.values())
    assert registry().failures == []


@pytest.mark.parametrize(("kind", "name", "check"), CASES)
def test_contract(kind, name, check):
    if name in EXTRAS:
        pytest.importorskip(name)
    check(registry().build(kind, name))
