"""Takes out of a study's genes whatever is not one."""

import numpy as np

from metafs.data import labels, vocabulary
from metafs.data.cells import to_text
from metafs.data.controls import is_control
from metafs.data.messages import listing
from metafs.data.names import find, folded
from metafs.data.options import Options
from metafs.data.study import Study, distinct
from metafs.errors import MetafsError


def remove_excluded(study: Study, options: Options) -> None:
    """Tables have set these aside already; a matrix with fixed roles has not."""
    if not (options.exclude or options.include):
        return
    genes = distinct(study.genes)
    known = dict.fromkeys([*study.fields, *genes])
    for name in options.include or ():
        find(name, known, "column in include=")
    names = {
        find(name, known, "column in exclude=")
        for name in options.exclude or ()
        if not vocabulary.is_sample_id(name) or name in known
    }
    leaving = [index for index, gene in enumerate(genes) if gene in names or study.genes[index] in names]
    move_to_fields(study, leaving, "Excluded")


def remove_controls(study: Study, options: Options) -> None:
    wanted = {*map(folded, options.include or ()), *map(folded, options.expected_genes)}
    found = np.array(
        [(gene in study.controls or is_control(gene)) and folded(gene) not in wanted for gene in study.genes]
    )
    if found.any() and not found.all():
        names = listing(np.array(study.genes)[found])
        study.notes.append(f"Controls and tallies, not genes (include= to overrule): {names}.")
        study.keep_genes(~found)


def remove_named(study: Study, options: Options) -> None:
    """A matrix with fixed roles may hold among its genes a column that the user has given another role."""
    fields = set(map(folded, study.fields))
    named = [name for name in options.named_columns if folded(name) not in fields and name in study.genes]
    move_to_fields(study, [study.genes.index(name) for name in named], "Not genes, as they have another role")


def remove_recodings(study: Study, y: list[str], options: Options) -> None:
    found = [index for index in labels.recodings(study.X, y) if study.genes[index] not in options.expected_genes]
    move_to_fields(study, found, "Not genes, as they only repeat the label")


def move_to_fields(study: Study, columns: list[int], reason: str) -> None:
    if not columns:
        return
    study.notes.append(f"{reason}: {listing(study.genes[index] for index in columns)}.")
    for index in columns:
        study.add_field(study.genes[index], [to_text(value) for value in study.X[:, index].tolist()])
    study.keep_genes(~np.isin(np.arange(len(study.genes)), columns))
    if not study.genes:
        raise MetafsError(f"no genes are left. {study.notes[-1]}")
