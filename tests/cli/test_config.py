import subprocess
import sys
from collections import Counter
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from metafs.jobs.config import config_from_keys
from metafs.registry import KINDS, registry
from metafs.search.recipe import DEFAULT_PLUGINS, Recipe


@pytest.fixture
def configs(metafs):
    def compose(*words):
        code, output = metafs(*words, "--cfg", "job")
        assert code == 0, output
        return list(yaml.safe_load_all(output))

    return compose


def test_the_defaults_are_those_of_the_core(configs):
    [config] = configs()
    assert config.items() >= Recipe.from_config({}).as_config().items()
    assert (config["dataset"], config["validation"]["name"]) == ("colon", "nested")


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("", {}),
        ("optimizer=daco optimizer.ants=20", {"optimizer": {"name": "daco", "ants": 20}}),
        (
            "optimizer=daco optimizer.ants=20",
            {"optimizer": registry().build("optimizer", {"name": "daco", "ants": 20})},
        ),
        ("prefilter.keep=100 validation=none", {"prefilter.keep": 100, "validation": "none"}),
        ("validation.folds=3 classes=a,b", {"validation": {"folds": 3}, "classes": "a,b"}),
        ("experiment=yu2009 optimizer=ga", {"experiment": "yu2009", "optimizer": "ga"}),
        ("experiment=xin2023 dataset=study.csv", {"experiment": "xin2023", "dataset": Path("study.csv")}),
        ("experiment=xin2023 classifier=svm", {"experiment": "xin2023", "classifier": "svm"}),
    ],
)
def test_python_keys_give_the_config_of_the_command(configs, words, keys):
    assert configs(*words.split()) == [config_from_keys(keys) | {"n_jobs": -1}]


def test_a_plugin_that_is_not_installed_is_used_as_it_is():
    class Mine(registry().find("optimizer", "ga").plugin):
        name = "mine"

    mine = Mine(population=7)
    assert Recipe.from_config(config_from_keys({"optimizer": mine, "experiment": "yu2009"})).optimizer is mine


@pytest.mark.parametrize("kind", KINDS)
def test_each_plugin_is_an_option(configs, kind):
    absent = [library for library in ("nevergrad", "niapy", "pymoo") if not find_spec(library)]
    usable = [name for name in registry().entries[kind] if name not in absent]
    assert [config[kind]["name"] for config in configs("-m", f"{kind}=glob(*)")] == usable


def test_a_glob_passes_over_a_library_that_is_not_installed(configs, monkeypatch):
    monkeypatch.setattr("metafs_plugins.optimizers._library.find_spec", lambda name: None)
    assert [config["optimizer"]["name"] for config in configs("-m", "optimizer=glob(p*)")] == ["pso"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("optimizer=dac", "Did you mean 'daco'"),
        ("optimiser=ga", "Did you mean 'optimizer'"),
        ("optimizer=aco +optimizer.antz=3", "Did you mean 'optimizer.ants'"),
        ("++budgett=3", "Did you mean 'budget'"),
        ("ants=3", "Did you mean 'optimizer.ants'"),
        ("optimizer=ga optimizer.ants=3", "With optimizer=ga"),
        ("optimizer=aco optimizer.ants=0", "optimizer.ants=0"),
        ("-m budget=10,0", "budget=0"),
        ("budget=1,2", "Add -m"),
        ("study=yu2009", "Add -m"),
        ("experiment=yu", "Did you mean 'yu2009'"),
        ("validation=off", "'nested', 'cohorts' or 'none'"),
        ("n_jobs=0", "n_jobs=0"),
        ("dataset=absent.csv", "absent.csv"),
        ("dataset=my study.csv", "Expected key=value"),
        ("dataset=study.csv classes=ill", "class"),
        ("hydra.run.dir=study.csv/run", "not a folder"),
        ("-m seed=range(1000) budget=range(1,1000)", "the limit is"),
        ("-m seed=interval(0,1)", "no list of values"),
        ("-m hydra.sweep.subdir=x", "cannot be set"),
        ("reprot", "Did you mean 'report'"),
        ("--nothing", "--nothing"),
    ],
)
def test_bad_input_gets_one_line_and_no_files(metafs, words, message):
    code, output = metafs(*words.split())
    assert code == 1
    assert message in output
    assert output.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == ["study.csv"]


@pytest.mark.parametrize("name", ["a b.csv", "a,b.csv", "études (1) [x].csv", "it's=~.csv", "${x}.csv", "1e3"])
def test_paths_need_no_quotes(work, configs, name):
    work.write_study(name)
    assert configs(f"dataset={name}")[0]["dataset"] == str(work.path / name)
    assert [config["dataset"] for config in configs("-m", f"dataset={name}")] == [str(work.path / name)]


def test_commas_sweep_between_paths_but_never_between_columns(work, configs):
    work.write_study("é,b.csv")
    swept = configs("dataset=colon,é,b.csv,study.csv", "exclude=age,Größe (cm)", "--multirun")
    assert [Path(config["dataset"]).name for config in swept] == ["colon", "é,b.csv", "study.csv"]
    assert all(config["exclude"] == ["age", "Größe (cm)"] for config in swept)
    assert [config["classes"] for config in configs("-m", "classes=[01,b],['c,d',e]")] == [["01", "b"], ["c,d", "e"]]
    assert configs("label='tumour type'")[0]["label"] == configs("label=tumour type")[0]["label"] == "tumour type"


def test_cohorts_take_the_place_of_the_dataset(work, configs, metafs):
    Path("a, b").mkdir()
    [config] = configs("cohorts=a, b")
    assert (config["cohorts"], config["dataset"]) == (str(work.path / "a, b"), None)
    assert config["validation"]["name"] == "cohorts"
    assert configs("cohorts=a, b", "validation=nested")[0]["validation"]["name"] == "nested"
    swept = configs("-m", "cohorts=[study.csv,colon],[colon,dlbcl]")
    assert [config["cohorts"] for config in swept] == [[str(work.path / "study.csv"), "colon"], ["colon", "dlbcl"]]
    assert "only one of them" in metafs("cohorts=a, b", "dataset=colon")[1]


def test_genes_are_given_as_a_list_or_a_file(work, configs):
    Path("mine.txt").write_text("g1\n")
    [config] = configs("-m", "require=g1,1e3", "ban=mine.txt", "covariates=age,stage", "positive=1.0")
    assert (config["require"], config["ban"]) == (["g1", "1e3"], str(work.path / "mine.txt"))
    assert (config["covariates"], config["positive"]) == (["age", "stage"], "1.0")


def test_a_parameter_goes_to_the_plugins_that_have_it(configs):
    swept = configs("-m", "optimizer=aco,ga", "optimizer.ants=10,20")
    assert [config["optimizer"].get("ants") for config in swept] == [10, 20, None]


def test_a_preset_follows_the_plugin_and_yields_to_the_command_line(configs):
    [ga] = configs("optimizer=ga", "experiment=yu2009", "classifier=knn", "prefilter.keep=7")
    assert (ga["optimizer"]["mutation"], ga["cv"], ga["prefilter"]["keep"]) == (0.006, "loo", 7)
    assert ga["validation"]["name"] == "nested"
    assert [config["cv"] for config in configs("-m", "experiment=xin2023", "classifier=knn,svm")] == [0.2, 10]
    assert configs("experiment=xin2023", "cv=5")[0]["cv"] == 5


@pytest.mark.parametrize("name", ["yu2009", "xin2023"])
def test_a_preset_leaves_no_part_of_the_method_to_the_defaults(configs, name):
    from metafs.jobs.config import CONF

    preset = yaml.safe_load((CONF / "experiment" / f"{name}.yaml").read_text())
    [config] = configs(f"experiment={name}")
    assert len(preset["defaults"]) == len(DEFAULT_PLUGINS)
    for kind in (*KINDS, "preprocess"):
        special = preset["when"].get(f"{kind}={config[kind].get('name')}", {})
        assert {*preset.get(kind, ()), *special.get(kind, ())} == set(config[kind]) - {"name"}


def test_a_study_holds_each_job_once(configs):
    yu = configs("-m", "study=yu2009")
    assert Counter(config["dataset"] for config in yu).most_common(2) == [("colon", 7), ("leukemia", 4)]
    assert {config["runs"] for config in yu} == {30}
    # Six classifiers, ant_system with two of them, fifteen sizes, and three other searches.
    assert len(configs("-m", "study=xin2023", "dataset=dlbcl")) == 6 + 2 + 15 + 3


def test_keys_narrow_a_study_or_replace_its_values(work, configs):
    assert len(configs("-m", "study=yu2009", "dataset=leukemia")) == 4
    assert len(configs("-m", "study=yu2009", "dataset=colon", "optimizer=ga")) == 2
    assert len(configs("-m", "study=yu2009", "dataset=colon", "optimizer=pso")) == 1
    own = configs("-m", "study=xin2023", "dataset=study.csv", "runs=3", "optimizer.size=10", "classifier=knn")
    assert {(config["dataset"], config["runs"]) for config in own} == {(str(work.path / "study.csv"), 3)}
    assert len(own) == 5 + 1


def test_presets_of_ones_own(work, configs):
    for group, text in (("experiment", "# @package _global_\nbudget: 77"), ("study", "sweeps: ['seed=1,2']")):
        (work.path / "mine" / group).mkdir(parents=True)
        (work.path / "mine" / group / "lab.yaml").write_text(text)
    swept = configs("--config-dir", "mine", "-m", "experiment=lab", "study=lab")
    assert [(config["budget"], config["seed"]) for config in swept] == [(77, 1), (77, 2)]


def test_quick_answers_import_nothing_heavy():
    script = """
import sys
from metafs.cli import main
assert [main(words) for words in (["--help"], ["list"], ["optimizer.antz=3"])] == [0, 0, 1]
assert not {"sklearn", "pandas", "numba", "mlflow", "hydra"} & set(sys.modules)
"""
    shown = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(text in shown for text in ("budget=", "optimizer.ants=", "From metafs-genes", "Alon et al."))


def test_a_study_crosses_its_sweeps_with_each_list_of_across(configs):
    Path("mine/study").mkdir(parents=True)
    lines = ["all: budget=9", "across:", "  tasks: ['dataset=colon, dlbcl size=3', 'dataset=nci60 size=5']"]
    Path("mine/study/lab.yaml").write_text("\n".join([*lines, "sweeps: [optimizer=ga, optimizer=de dataset=dlbcl]"]))
    swept = configs("--config-dir", "mine", "-m", "study=lab")
    jobs = sorted((config["optimizer"]["name"], config["dataset"], config["size"]) for config in swept)
    assert jobs == [("de", "dlbcl", 3), ("ga", "colon", 3), ("ga", "dlbcl", 3), ("ga", "nci60", 5)]


def test_the_field_study_keeps_its_controls_beside_another_optimizer_and_budget(configs):
    swept = configs("-m", "study=field", "dataset=colon", "fitness=penalized", "optimizer=ga", "budget=77")
    jobs = [(config["optimizer"]["name"], config["prefilter"]["name"], config["budget"]) for config in swept]
    controls = [("random", "contrast", 77), ("none", "contrast", 77), ("none", "elastic_net", 77)]
    assert jobs == [*controls, ("exhaustive", "contrast", 102_090), ("ga", "contrast", 77)]
