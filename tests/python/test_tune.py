import pytest

import kerf

AXES = {"x": range(1, 41), "y": range(1, 41), "kind": [float, complex]}


def bowl(x, y, kind):
    return None if x == y else 1 + (x - 29) ** 2 + (y - 7) ** 2 + (kind is complex) * 50


def test_the_search_keeps_to_its_budget_and_constraints_and_finds_the_minimum():
    best = kerf.tune(bowl, axes=AXES, where=lambda x, y, kind: x + y < 50, evaluations=80, seed=3)
    assert (best.setting, best.cost) == ({"x": 29, "y": 7, "kind": float}, 1)
    tried = [tuple(setting.values()) for setting, _ in best.trials]
    assert len(set(tried)) == len(tried) == 80
    assert all(x + y < 50 for x, y, _ in tried)


def test_the_seed_decides_the_search():
    first, again, other = (kerf.tune(bowl, axes=AXES, evaluations=15, seed=s) for s in (1, 1, 2))
    assert first.trials == again.trials != other.trials


def test_an_exhaustive_search_tries_every_setting():
    assert len(kerf.tune(bowl, axes=AXES, strategy="exhaustive").trials) == 3200


def test_a_billion_settings_are_not_listed():
    axes = {f"a{number}": range(10) for number in range(9)}
    best = kerf.tune(lambda **s: sum(s.values()), axes=axes, evaluations=20)
    assert best.cost == min(cost for _, cost in best.trials)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"cost": lambda x: None}, kerf.Error, "all 2 settings"),
        ({"cost": lambda x: 1 / 0}, ZeroDivisionError, "division"),
        ({"where": lambda x: False}, kerf.Error, "setting"),
        ({"axes": {"x": []}}, ValueError, "`x` needs 1 to"),
        ({"axes": {"x": range(10**12)}}, ValueError, "`x` needs 1 to"),
        ({"evaluations": 0}, ValueError, "`evaluations`"),
        ({"evaluations": 10**30}, kerf.Error, "limit of 1000000 evaluations"),
    ],
)
def test_a_search_that_cannot_succeed_says_why(arguments, error, message):
    with pytest.raises(error, match=message):
        kerf.tune(**{"cost": lambda x: x, "axes": {"x": [1, 2]}} | arguments)
