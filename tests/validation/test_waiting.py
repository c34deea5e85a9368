from types import SimpleNamespace

import numpy as np
import pytest

from metafs.validation.progress import Progress
from metafs.validation.waiting import Forecast
from metafs.validation.workers import affordable_workers


def forecast_of(said):
    progress = Progress()
    progress.say = said.append
    return Forecast(progress, SimpleNamespace(seconds=0), training_sets=10, workers=2)


@pytest.mark.parametrize(("spent", "expected"), [(10, ["This is a long run: it will take about 7 min."]), (200, [])])
def test_the_pace_of_the_first_seconds_announces_a_long_run_once(spent, expected):
    forecast = forecast_of(said := [])
    forecast.begin(1000)
    forecast.advance(spent)
    for forecast.clock.seconds in (1, 4, 5):
        forecast.check()
    assert said == expected


def test_a_slow_prefilter_is_announced_before_any_search_begins():
    forecast = forecast_of(said := [])
    for forecast.clock.seconds in (5, 11):
        forecast.check()
    assert said == ["This is a long run: it will take at least 66.0 s."]


@pytest.mark.parametrize(("samples", "genes", "workers"), [(100, 20_000, 8), (1000, 60_000, 1), (1000, 2000, 8)])
def test_only_a_large_matrix_limits_the_workers(samples, genes, workers):
    class Rows(list):
        data = SimpleNamespace(X=np.broadcast_to(0.0, (samples, genes)))

    assert affordable_workers(SimpleNamespace(task=Rows(range(samples)), distillation=object()), 8) == workers
