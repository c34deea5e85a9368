"""The report of several runs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from metafs.errors import unknown
from metafs.report.blocks import Block, Facts, Page, Section, Table, Text
from metafs.report.sections import verdicts
from metafs.report.sections.across import across_blocks
from metafs.report.sections.contest import contest_blocks
from metafs.report.sections.dataset import dataset_blocks
from metafs.report.sections.runs import all_runs, short_page
from metafs.report.traces import TRACES, trace_files
from metafs.report.wording import listed, sentence
from metafs.results.contest import contests
from metafs.results.methods import VERSION, grouped
from metafs.results.ranking import RankedSet, Run, distinct, ranked_sets
from metafs.results.standings import Standings
from metafs.wording import count, duration

_MOST_DRAWN = 40  # ranked sets with figures
_MOST_CONTESTS = 10  # with figures
_MOST_OPEN = 3


def sweep_page(sweep: Path, folders: Mapping[Run, Path], control: str | None) -> Page:
    """`folders` has each run's folder within the sweep's, in order of name."""
    runs = list(folders)
    kept, numbers = distinct(runs), method_order(runs, control)
    links = {run: f"run-{number}.html" for number, run in enumerate(runs, 1)}
    sets = ranked_sets(kept)
    comparisons = _comparisons(sets)
    several = len(comparisons) > 1
    # Where there are too many to draw, the sets that compare most go first.
    drawn = set(sorted(sets, key=lambda ranked: -len(ranked.entries) * len(ranked.seeds))[:_MOST_DRAWN])

    across: list[Section] = []
    within: list[Section] = []
    findings: list[Block] = []
    for number, group in enumerate(comparisons, 1):
        prefix, conditions = f"{number}-" if several else "", f"{sentence(group[0].conditions)}; {group[0].score_name}"
        for ranked in group:
            blocks = dataset_blocks(prefix + ranked.dataset, ranked, numbers, links, ranked in drawn)
            title = f"{ranked.dataset}: {ranked.conditions}" if several else ranked.dataset
            within.append(Section(title, blocks, folded=len(sets) > _MOST_OPEN and ranked is not comparisons[0][0]))
        speaking = within[-len(group) :]
        if len(group) > 1:
            blocks = across_blocks(f"{prefix}datasets", group, numbers)
            across.append(Section(conditions, blocks, folded=len(across) >= _MOST_OPEN))
            tested = any(isinstance(block, Text) and block.tone == "finding" for block in blocks)
            speaking = [across[-1]] if tested else [across[-1], *speaking]
        if several:
            findings.append(Text(f"{conditions}:"))
        for section in speaking:
            said = [block for block in section.blocks if isinstance(block, Text) and block.tone != "plain"]
            findings += said
            if not several:  # the summary stands right above, so nothing is said twice
                section.blocks = [block for block in section.blocks if block not in said]

    undrawn = []
    if len(drawn) < len(sets):
        undrawn.append(Text(f"The {len(drawn)} largest of these {len(sets):,} have figures; all have their tables."))
    if control is None and any(len(ranked.entries) > 2 for ranked in sets):
        findings.append(Text("To test against another method, give its name to the report command: --control METHOD."))
    searching, said_of_searches = _contests(sets, control)
    sections = [Section("Summary", [*_overview(runs, kept, comparisons), *findings, *said_of_searches]), *searching]
    if across:
        sections.append(Section("Across datasets", across if several else across[0].blocks))
    sections += [
        Section("Each dataset", [*undrawn, *within]),
        Section("Methods", _methods(kept, numbers)),
        Section("All runs", [all_runs(folders, links, set(kept))], folded=len(runs) > 100),
    ]
    datasets = sorted({run.dataset for run in kept})
    on = listed(datasets) if len(datasets) < 3 else count(len(datasets), "dataset")
    linked = {links[run]: short_page(run, sweep, folder) for run, folder in folders.items()}
    return Page(
        f"{count(len(numbers), 'method')} on {on}",
        f"{count(len(kept), 'run')} in {sweep.resolve().name}",
        sections,
        linked,
        trace_files(kept),
    )


def _contests(sets: Sequence[RankedSet], control: str | None) -> tuple[list[Section], list[Block]]:
    """The section on the optimizers, if any met a rival, and its findings for the summary."""
    found, sections = contests(sets), []
    findings: list[Block] = []
    for number, contest in enumerate(found, 1):
        standings = Standings(contest, (control or "random", "random"))
        title = f"{standings.title}; {contest.conditions}"
        blocks = contest_blocks(f"optimizers-{number}", standings, drawn=number <= min(_MOST_CONTESTS, _MOST_DRAWN))
        said = [block for block in blocks if isinstance(block, Text)]
        sections.append(Section(title, [block for block in blocks if block not in said], folded=number > _MOST_OPEN))
        findings += [Text(f"Optimizers of {title}:"), *said]
    if not sections:
        return [], []
    opening = Text(
        "Fitness compares only between optimizers that maximise the same function on the same samples. "
        f"Every search's trace is in report_files/{TRACES}, for IOHanalyzer."
    )
    return [Section("Optimizers", [opening, *sections])], findings


def method_order(runs: Sequence[Run], control: str | None) -> dict[str, int]:
    """The control first. It is never picked by its results, which would bias every test against it."""
    plugins = {run.method: run.result.config["optimizer"]["name"] for run in runs}
    if control is not None and control not in plugins and control not in plugins.values():
        raise unknown("control", control, plugins)
    ordered = sorted(plugins, key=lambda name: (name != control, plugins[name] != control, plugins[name] != "random"))
    return {method: number for number, method in enumerate(ordered)}


def _comparisons(sets: Sequence[RankedSet]) -> list[list[RankedSet]]:
    """Sets under the same conditions, a dataset at most once in each group. The largest group is first."""
    seen: Counter[tuple] = Counter()

    def conditions(ranked: RankedSet) -> tuple:
        shared = ranked.scheme, ranked.seeds, ranked.budget, ranked.score_name
        seen[shared, ranked.dataset] += 1
        return shared, seen[shared, ranked.dataset]

    groups = grouped(sets, conditions).values()
    return sorted(groups, key=lambda group: -sum(len(one.entries) * len(one.seeds) for one in group))


def _overview(runs: Sequence[Run], kept: Sequence[Run], comparisons: Sequence[Sequence[RankedSet]]) -> list[Block]:
    searches = sum(len(run.result.runs) + len(run.result.folds) for run in kept)
    facts = [
        ("Runs", f"{len(kept):,}", count(searches, "search")),
        ("Methods", f"{len({run.method for run in kept}):,}", ""),
        ("Datasets", f"{len({run.dataset for run in kept}):,}", ""),
        ("Time", duration(sum(run.result.seconds for run in kept)), "summed over the runs"),
    ]
    blocks: list[Block] = [Facts(facts)]
    if len(comparisons) == 1:
        blocks.append(Text(f"On each dataset, every method met the same splits: {comparisons[0][0].conditions}."))
    else:
        blocks.append(
            Text(
                f"These runs fall into {len(comparisons):,} groups that differ in splits, budget or measure. "
                "Methods are ranked and tested within a group only."
            )
        )
    if len(kept) < len(runs):
        blocks.append(Text(f"Left out as copies or repeats of another run: {count(len(runs) - len(kept), 'folder')}."))
    unvalidated = sum(not run.result.heldout for run in kept)
    if unvalidated:
        some = f"In {count(unvalidated, 'run')}: " if unvalidated < len(kept) else ""
        blocks.append(Text(some + verdicts.UNVALIDATED.text, "caution"))
    return blocks


def _methods(runs: Sequence[Run], numbers: Mapping[str, int]) -> list[Block]:
    settings = {run.method: run.settings for run in runs}
    first = next(iter(settings.values()))
    shared = {key: v for key, v in first.items() if all(key in own and own[key] == v for own in settings.values())}
    rows: list = [
        [method, _typed({key: value for key, value in settings[method].items() if key not in shared})]
        for method in numbers
    ]
    table = Table("methods", "What each name stands for", ["Method", "Settings"], rows, f"Shared: {_typed(shared)}")
    return [table] if len(rows) > 1 else [Text(f"{rows[0][0]}: {_typed(shared)}")]


def _typed(settings: Mapping[str, object]) -> str:
    typed = {key: value for key, value in settings.items() if not key.endswith(VERSION)}
    return " ".join(f"{key}={'null' if value is None else value}" for key, value in typed.items())
