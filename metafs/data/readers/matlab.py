"""MATLAB files: a matrix with vectors of labels and names under any names, or with the label inside it."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.io import loadmat, whosmat
from scipy.io.matlab import matfile_version

from metafs.data.cells import to_text
from metafs.data.limits import check_shape
from metafs.data.messages import listing, optional_module, reading
from metafs.data.names import find
from metafs.data.options import Options
from metafs.data.study import Study, numbered
from metafs.errors import MetafsError


def read_mat(path: Path, options: Options) -> Study:
    with reading("a MATLAB file"), path.open("rb") as file:
        variables = dict(_from_hdf5(path) if matfile_version(file)[0] == 2 else _from_mat(file))
    name = _matrix_name(variables, options)
    X = np.atleast_2d(variables.pop(name))
    vectors = {key: cells for key, value in variables.items() if (cells := _vector(value, X.shape))}
    if _has_genes_in_rows(X, vectors, options):
        X = X.T
    study = Study(X, [], notes=[f"The matrix is the variable '{name}'."])
    for key, cells in vectors.items():
        is_names = variables[key].dtype.kind in "OU" and not _repeats(cells)
        if len(cells) == X.shape[1] and is_names and not study.genes:
            study.genes = cells
        elif len(cells) == len(X) and is_names and not study.samples and key != options.label:
            study.samples = cells
        elif len(cells) == len(X):
            study.fields[key] = cells
    if not any(map(_repeats, study.fields.values())) and len(study.genes) != X.shape[1]:
        for side, column, rest in (("first", 0, slice(1, None)), ("last", -1, slice(-1))):
            if _holds_codes(X[:, column]):
                study.X, study.fields["class"] = X[:, rest], [to_text(float(code)) for code in X[:, column]]
                study.notes.append(f"Its {side} value for each sample holds the class.")
                break
    if not study.genes:
        study.genes = numbered("gene", study.X.shape[1])
        study.notes.append("The file names no genes, so they are numbered from gene_1.")
    return study


def _from_mat(file: Any) -> Iterator[tuple[str, np.ndarray]]:
    for _, shape, _ in whosmat(file):
        check_shape(shape[0], math.prod(shape[1:]))
    for name, value in loadmat(file, simplify_cells=True).items():
        if not name.startswith("__"):
            yield from _flattened(name, value)


def _flattened(name: str, value: Any) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}", inner)
    elif sparse.issparse(value):
        check_shape(*value.shape)
        yield name, value.toarray()
    elif isinstance(value, np.ndarray):
        yield name, value


def _from_hdf5(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Version 7.3 is HDF5 with the axes reversed, and text as references to arrays of code points."""
    h5py = optional_module("h5py")
    with h5py.File(path) as file:
        names: list[str] = []
        file.visit(names.append)
        for name in names:
            item = file[name]
            if name.startswith("#") or not isinstance(item, h5py.Dataset) or item.ndim != 2:
                continue
            check_shape(*item.shape)
            value = item[()].T
            if value.dtype.kind == "O":
                value = np.array(["".join(map(chr, file[cell][()].ravel().astype(int))) for cell in value.ravel()])
            elif item.attrs.get("MATLAB_class") == b"char":
                value = np.array(["".join(map(chr, row)) for row in value])
            yield name.replace("/", "."), value.squeeze()


def _matrix_name(variables: dict[str, np.ndarray], options: Options) -> str:
    sizes = {name: value.size for name, value in variables.items() if value.dtype.kind in "biuf" and 0 < value.ndim < 3}
    if options.layer is not None:
        return find(options.layer, sizes, "layer")
    if not any(sizes.values()):
        raise MetafsError(f"there is no numeric matrix among its variables ({listing(variables)}).")
    largest = max(sizes, key=sizes.__getitem__)
    rivals = [
        name for name, size in sizes.items() if 10 * size > sizes[largest] and _vector_like(variables[name]) is None
    ]
    if len(rivals) > 1:
        raise MetafsError(f"several variables could be the matrix: {listing(rivals)}. Choose one with layer=.")
    return largest


def _vector_like(value: np.ndarray) -> np.ndarray | None:
    """A vector itself, or the class numbers of a matrix with one indicator column for each class."""
    if value.ndim == 2 and value.dtype.kind in "biuf" and value.size:
        tall = value if len(value) >= value.shape[1] else value.T
        if np.isin(tall, (-1, 0, 1)).all() and np.all((tall == 1).sum(axis=1) == 1):
            return tall.argmax(axis=1) + 1
    return value if value.ndim == 1 else None


def _vector(value: np.ndarray, lengths: tuple[int, ...]) -> list[str]:
    vector = _vector_like(value)
    if vector is None or len(vector) not in lengths:
        return []
    return ["" if isinstance(cell, np.ndarray) and not cell.size else to_text(cell) for cell in vector.tolist()]


def _has_genes_in_rows(X: np.ndarray, vectors: dict[str, list[str]], options: Options) -> bool:
    if options.genes_in:
        return options.genes_in == "rows"
    labels = [cells for name, cells in vectors.items() if name == options.label]
    if lengths := {len(cells) for cells in labels or filter(_repeats, vectors.values())}:
        return min(lengths) != len(X)
    across, down = (_holds_codes(M[:, 0]) or _holds_codes(M[:, -1]) for M in (X.T, X))
    return across if across != down else len(X) > X.shape[1]


def _repeats(cells: list[str]) -> bool:
    return 2 * len(set(cells)) <= len(cells)


def _holds_codes(values: np.ndarray) -> bool:
    codes = np.unique(values[np.isfinite(values)]).astype(float)
    return 2 <= len(codes) <= len(values) / 2 and not np.any(codes % 1) and np.ptp(codes) <= 2 * len(codes) < 100
