"""The report of several runs."""

from collections import Counter
from collections.abc import Mapping, Sequence

from metafs.errors import unknown
from metafs.report.blocks import Block, Facts, Section, Table, Text
from metafs.report.sections import verdicts
from metafs.report.sections.across import across_blocks
from metafs.report.sections.dataset import dataset_blocks
from metafs.report.wording import count, duration, sentence
from metafs.results.ranking import VERSION, RankedSet, Run, distinct, grouped, method_settings, ranked_sets

_MOST_DRAWN = 40  # ranked sets with figures
_MOST_OPEN = 3


def sweep_sections(folders: Mapping[Run, str], control: str | None) -> list[Section]:
    """`folders` names each run's folder, in order of name."""
    runs = list(folders)
    kept, numbers = distinct(runs), method_order(runs, control)
    sets = ranked_sets(kept)
    comparisons = _comparisons(sets)
    several = len(comparisons) > 1
    # Where there are too many to draw, the sets that compare most go first.
    drawn = set(sorted(sets, key=lambda ranked: -len(ranked.entries) * len(ranked.seeds))[:_MOST_DRAWN])

    across: list[Section] = []
    within: list[Block] = []
    findings: list[Block] = []
    for number, group in enumerate(comparisons, 1):
        prefix = f"{number}-" * several
        sections = []
        for ranked in group:
            blocks = dataset_blocks(prefix + ranked.dataset, ranked, numbers, ranked in drawn)
            title = f"{ranked.dataset}: {ranked.conditions}" if several else ranked.dataset
            sections.append(Section(title, blocks, folded=len(sets) > _MOST_OPEN and ranked is not comparisons[0][0]))
        within += sections
        if len(group) > 1:
            blocks = across_blocks(f"{prefix}datasets", group, numbers)
            across.append(Section(sentence(group[0].conditions), blocks, folded=len(across) >= _MOST_OPEN))
        if number <= _MOST_OPEN:
            said = [block for block in blocks if isinstance(block, Text) and block.tone != "plain"]
            findings += [Text(f"{sentence(group[0].conditions)}:"), *said] if several and said else said
            if not several:  # the summary stands right above, so the findings are not said twice
                blocks[:] = [block for block in blocks if block not in said]

    if len(drawn) < len(sets):
        within.insert(0, Text(f"The {len(drawn)} largest of these {len(sets):,} have figures; all have their tables."))
    if control is None and any(len(ranked.entries) > 2 for ranked in sets):
        findings.append(Text("To test against another method, give its name to the report command: --control METHOD."))
    return [
        Section("Summary", [*_overview(runs, kept, comparisons), *findings]),
        *([Section("Across datasets", across if several else across[0].blocks)] if across else []),
        Section("Each dataset", within),
        Section("Methods", _methods(kept, numbers)),
        Section("All runs", [_all_runs(folders, set(kept))], folded=len(runs) > 100),
    ]


def method_order(runs: Sequence[Run], control: str | None) -> dict[str, int]:
    """The control first. It is never picked by its results, which would bias every test against it."""
    plugins = {run.method: run.result["config"]["optimizer"]["name"] for run in runs}
    if control is not None and control not in plugins and control not in plugins.values():
        raise unknown("control", control, plugins)
    ordered = sorted(plugins, key=lambda name: (name != control, plugins[name] != control, plugins[name] != "random"))
    return {method: number for number, method in enumerate(ordered)}


def _comparisons(sets: Sequence[RankedSet]) -> list[list[RankedSet]]:
    """Sets under the same conditions, a dataset at most once in each group. The largest group is first."""
    seen: Counter[tuple] = Counter()

    def conditions(ranked: RankedSet) -> tuple:
        shared = ranked.scheme, ranked.seeds, ranked.budget
        seen[shared, ranked.dataset] += 1
        return shared, seen[shared, ranked.dataset]

    groups = grouped(sets, conditions).values()
    return sorted(groups, key=lambda group: -sum(len(one.entries) * len(one.seeds) for one in group))


def _overview(runs: Sequence[Run], kept: Sequence[Run], comparisons: Sequence[Sequence[RankedSet]]) -> list[Block]:
    searches = sum(len(run.result["runs"]) + len(run.result["folds"]) for run in kept)
    facts = [
        ("Runs", f"{len(kept):,}", count(searches, "search")),
        ("Methods", f"{len({run.method for run in kept}):,}", ""),
        ("Datasets", f"{len({run.dataset for run in kept}):,}", ""),
        ("Time", duration(sum(run.result.get("seconds") or 0 for run in kept)), "summed over the runs"),
    ]
    blocks: list[Block] = [Facts(facts)]
    if len(comparisons) == 1:
        blocks.append(Text(f"On each dataset, every method met the same splits: {comparisons[0][0].conditions}."))
    else:
        blocks.append(
            Text(
                f"These runs fall into {len(comparisons):,} groups that differ in splits or budget. Methods are ranked "
                "and tested within a group only."
            )
        )
    if len(kept) < len(runs):
        blocks.append(Text(f"Left out as copies or repeats of another run: {count(len(runs) - len(kept), 'folder')}."))
    unvalidated = sum(not run.result["heldout"] for run in kept)
    if unvalidated:
        some = f"In {count(unvalidated, 'run')}: " * (unvalidated < len(kept))
        blocks.append(Text(some + verdicts.UNVALIDATED.text, "caution"))
    return blocks


def _methods(runs: Sequence[Run], numbers: Mapping[str, int]) -> list[Block]:
    settings = {run.method: method_settings(run.result) for run in runs}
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


def _all_runs(folders: Mapping[Run, str], kept: set[Run]) -> Table:
    scores = ["Held-out balanced accuracy (%)", "Held-out accuracy (%)", "Search accuracy (%)"]
    rows: list = []
    for run, folder in folders.items():
        heldout, search = run.result["heldout"], run.result["search"]
        held = [100 * heldout[key] if heldout else None for key in ("balanced_accuracy", "accuracy")]
        figures = [*held, 100 * search["accuracy"], search["size"], run.result.get("seconds")]
        rows.append([folder, run.dataset, run.method, run.seed, run.budget, *figures, run in kept])
    header = ["Folder", "Dataset", "Method", "Seed", "Budget", *scores, "Genes", "Time (s)", "Counted"]
    caption = "By folder, not ranked. For one run's own page, give its folder to the report command."
    return Table("runs", "Every run", header, rows, caption, dict.fromkeys([*scores, "Genes", "Time (s)"], ".1f"))
