"""For a manuscript: a methods paragraph from the run's own record, and what it answers of TRIPOD+AI."""

from metafs.data.catalogue import CATALOGUE
from metafs.data.scale import SCALES
from metafs.report.blocks import Section, Table, Text
from metafs.report.wording import listed
from metafs.results.heldout import RIVALS, HeldOut
from metafs.results.result import Result
from metafs.results.summary import class_sizes
from metafs.wording import count

_TRANSFORMS = {"log": "log2", "asinh": "asinh", "log_cpm": "log2 of counts per million"}
_SAMPLE_STEPS = {
    "center": "Each sample was centred over all genes.",
    "standard": "Each sample was standardised over all genes.",
    "auto": "Where samples differed in their overall level on a log scale, that level was removed.",
}
_GENE_STEPS = {
    "moderated": "centred and divided by a moderated standard deviation",
    "standard": "standardised",
    "range": "scaled to the range 0 to 1",
    "none": "not scaled",
}
_LEFT_TO_THE_AUTHOR = [
    ["1 to 4", "Title, abstract, background and objectives"],
    ["5, 6", "Where and when the data was collected, the setting, who was eligible, and their treatments"],
    ["8, 9b, 9c", "How the outcome and the genes were measured, by whom, and with what blinding"],
    ["10", "Why there are this many samples"],
    ["12f, 24", "Any updating of the model on later data"],
    ["13", "Whether class weights were needed; the settings say which were used"],
    ["14", "Fairness, and performance in sociodemographic groups"],
    ["16, 20b, 20c", "The patients' characteristics, and how development and evaluation data differ"],
    ["17 to 19", "Ethics, funding, conflicts, protocol, registration, sharing, and patients' involvement"],
    ["25 to 27", "Interpretation, limitations, and use in care"],
]


def manuscript(result: Result, has_formula: bool) -> Section:
    sentences = [*_data(result), *_preprocessing(result), *_search(result), *_validation(result)]
    paragraph = Text(" ".join([*sentences, _software(result)]))
    blocks: list = [paragraph]
    if result.adaptations:
        blocks.append(Text(" ".join(result.adaptations)))
    if cited := _citations(result):
        blocks.append(Table("citations", "To cite", ["For", "Source"], cited))
    caption = "The checklist is that of Collins et al. 2024, BMJ 385:e078378."
    blocks += [
        Table(
            "tripod-answered",
            "TRIPOD+AI: what this run answers",
            ["Item", "Topic", "Where"],
            _answered(result, has_formula),
            caption,
        ),
        Table("tripod-left", "TRIPOD+AI: what is left to the author", ["Item", "Topic"], _left(result)),
    ]
    return Section("For a manuscript", blocks)


def _data(result: Result) -> list[str]:
    data = result.dataset
    found = [
        f"The data, {data.name}, had {count(data.samples, 'sample')} and {count(data.genes, 'gene')}, "
        f"as {SCALES[data.scale].description}.",
        f"The outcome was {data.outcome}." if data.outcome else f"The classes were {class_sizes(data)}.",
    ]
    if result.heldout and result.heldout.cohorts:
        found.append(f"It joined the cohorts {listed(list(result.heldout.cohorts), 30)}.")
    if data.groups:
        found.append(f"The samples formed {count(data.groups, 'group')}, each kept whole in every split.")
    if data.covariates:
        found.append(f"The model always included {listed(data.covariates, 100)}.")
    return found


def _preprocessing(result: Result) -> list[str]:
    steps, found = result.config["preprocess"], []
    if transform := _TRANSFORMS.get(result.dataset.transform):
        found.append(f"Values were transformed by {transform}.")
    if steps["samples"] in _SAMPLE_STEPS:
        found.append(_SAMPLE_STEPS[steps["samples"]])
    return [
        *found,
        f"Gaps were filled in from the training samples, and genes were {_GENE_STEPS[steps['genes']]}.",
    ]


def _search(result: Result) -> list[str]:
    config, found = result.config, []
    if config["prefilter"]["name"] != "none":
        found.append(f"The prefilter {_plugin(result, 'prefilter')} kept up to {config['prefilter']['keep']:,} genes.")
    if config["optimizer"]["name"] == "none":
        found.append("No search followed.")
    else:
        found.append(
            f"The optimizer {_plugin(result, 'optimizer')} searched among the genes for "
            f"{round(result.search.evaluations):,} evaluations of the fitness {_plugin(result, 'fitness')}."
        )
    if len(result.runs) > 1:
        found.append(f"The best of {len(result.runs):,} such searches gave the panel.")
    for key, words in ("require", "had to include"), ("ban", "could not include"), ("candidates", "was drawn from"):
        if given := config.get(key):
            found.append(
                f"The panel {words} {f'the genes in {given}' if isinstance(given, str) else listed(given, 20)}."
            )
    if config.get("size"):
        size = "a size that was set in advance"
    else:
        size = (
            f"of at most {config['max_genes']:,} allowed" if config.get("max_genes") else "a size that the method chose"
        )
    return [
        *found,
        f"The model was {_plugin(result, 'classifier')}.",
        f"The final panel, chosen on all samples, has {count(len(result.genes), 'gene')}, {size}.",
    ]


def _plugin(result: Result, kind: str) -> str:
    """Its name, with what it says of itself and its source."""
    name, record = f"'{result.config[kind]['name']}'", result.plugins.get(kind)
    if record is None or not record.summary:
        return name
    summary, source = record.summary.replace("`", "").rstrip("."), record.citation.partition(",")[0]
    return f'{name} ("{summary}")' if source in summary else f'{name} ("{summary}"; {source})'


def _validation(result: Result) -> list[str]:
    heldout = result.heldout
    if heldout is None:
        return ["Nothing was held out, so performance on new samples was not estimated."]
    if result.config["validation"]["name"] == "cohorts":
        scheme = f"leaving out each of the {len(result.folds)} cohorts in turn"
    else:
        last = result.folds[-1]
        scheme = f"{count(last.repeat, 'repeat')} of stratified {last.fold}-fold cross-validation"
    found = [
        f"Performance was estimated by {scheme}, with preprocessing, gene selection and fitting redone in each fold."
    ]
    if heldout.compared_within_batches is not None:
        found.append(f"Only samples of the same {'cohort' if heldout.cohorts else 'batch'} were compared.")
    found.append(f"The held-out {heldout.headline.title}, with its 95% interval, was {heldout.headline}.")
    if heldout.rivals:
        rivals = listed([RIVALS[name] for name in heldout.rivals])
        found.append(f"The panel was compared with {rivals} on the same folds, by the corrected resampled t-test.")
    if heldout.permutation:
        reruns = count(len(heldout.permutation.shuffled), "rerun")
        found.append(f"A permutation test used {reruns} of the whole procedure on shuffled outcomes.")
    return found


def _software(result: Result) -> str:
    names = {"metafs": "metafs", "python": "Python", "numpy": "NumPy", "scikit-learn": "scikit-learn"}
    used = [f"{name} {result.versions[key]}" for key, name in names.items() if key in result.versions]
    return f"The analysis used {listed(used or ['metafs'])}, with seed {result.config['seed']}."


def _citations(result: Result) -> list:
    rows = [
        [f"{kind}={result.config[kind]['name']}", own.citation] for kind, own in result.plugins.items() if own.citation
    ]
    if entry := CATALOGUE.get(str(result.config.get("dataset"))):
        rows.insert(0, ["the data", entry.credit])
    return rows


def _answered(result: Result, has_formula: bool) -> list:
    rows = [
        ["7, 11, 12b", "Preprocessing, missing values and samples set aside", "The paragraph; Data and settings"],
        ["9a", "The choice of predictors", "The paragraph"],
        ["12a, 12c", "How the data was split, and the model built", "The paragraph; Data and settings"],
        ["12g, 15, 22", "The model, its output and its use", "The formula" if has_formula else "The run's panel.json"],
        ["20a, 21", "The numbers of samples and outcomes", "Data and settings"],
    ]
    if result.heldout:
        rows.append(["12e, 23a", "Measures of performance, with intervals", "Held-out results"])
    if _has_clusters(result.heldout):
        rows.append(["12d, 23b", "Differences between cohorts", "Held-out results"])
    return rows


def _left(result: Result) -> list:
    rows = list(_LEFT_TO_THE_AUTHOR)
    if not result.heldout:
        rows.append(["12e, 23a", "Performance: this run held nothing out"])
    if not _has_clusters(result.heldout):
        rows.append(["12d, 23b", "Differences in performance between centres, if there are several"])
    return rows


def _has_clusters(heldout: HeldOut | None) -> bool:
    return bool(heldout and heldout.cohorts)
