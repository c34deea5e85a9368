"""The held-out results of runs on survival."""

import numpy as np

from metafs.report.blocks import Block, Figure
from metafs.report.plots import survival as plots
from metafs.report.plots.axes import Shown
from metafs.report.wording import listed
from metafs.results.ranking import Entry
from metafs.task.survival_curves import SurvivalCurves


def of_run(entry: Entry) -> list[Block]:
    return of_methods("run", {entry: 0})


def of_methods(name: str, shown: Shown) -> list[Block]:
    """Curves cannot be averaged over seeds, so they are the first seed's."""
    curves = {entry: found for entry in shown if (found := entry.heldouts[0].survival)}
    first = next(iter(shown))
    time_name = first.first.dataset.outcome_name or "time"
    remark = f" For seed {first.runs[0].seed}." if len(first.runs) > 1 else ""
    if covariates := first.first.dataset.covariates:
        remark += f" The risk includes {listed(covariates)}."
    blocks: list[Block] = [_risk_groups(name, curves, time_name, remark)]
    lines = {entry.method: (shown[entry], own.auc_by_time) for entry, own in curves.items() if own.auc_by_time}
    if lines:
        blocks.append(plots.auc_by_time(name, lines, time_name, remark))
    return blocks


def _risk_groups(name: str, curves: dict[Entry, SurvivalCurves], time_name: str, remark: str) -> Figure:
    drawn = []
    for entry, own in curves.items():
        groups = own.risk_groups
        time, event, high = np.array(groups.time), np.array(groups.event), np.array(groups.high)
        halves = {"low": (time[~high], event[~high]), "high": (time[high], event[high])}
        title = entry.method if len(curves) > 1 else ""
        drawn.append(plots.RiskGroups(title, plots.findings(groups.hazard_ratio, groups.p), halves))
    caption = (
        "Each patient's risk comes from models that never saw that patient. HR is the hazard ratio of high risk to "
        f"low; its interval and p allow for the training samples that folds share.{remark}"
    )
    return plots.curves(f"{name}-risk-groups", "Out-of-fold risk groups", drawn, time_name, caption)
