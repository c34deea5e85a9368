"""AnnData, as an object or an .h5ad file."""

import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from metafs.data import vocabulary
from metafs.data.limits import check_shape, check_sparse
from metafs.data.matrix import row_blocks
from metafs.data.messages import listing, optional_module, reading
from metafs.data.names import find
from metafs.data.options import Options
from metafs.data.readers.tables import series_texts
from metafs.data.sparse import SparseValues
from metafs.data.study import Study
from metafs.errors import MetafsError

_MOST_VALUES_MADE_DENSE = 50_000_000


def read_h5ad(path: Path, options: Options) -> Study:
    anndata, h5py = optional_module("anndata"), optional_module("h5py")
    with reading("an .h5ad file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about files from older versions, which it reads all the same
        with h5py.File(path) as file:
            for name in ("X", "raw/X", "raw.X", *(f"layers/{layer}" for layer in file.get("layers", ()))):
                if name in file:
                    _check_size(file[name])
        data = anndata.read_h5ad(path, backed="r")
        try:
            return read_anndata(data, options)
        finally:
            data.file.close()


def _check_size(item: Any) -> None:
    if hasattr(item, "shape"):
        check_shape(*item.shape)
    else:
        check_sparse(item.attrs.get("shape", item.attrs.get("h5sparse_shape")), len(item["data"]))


def _has_matrix(holder: Any) -> bool:
    try:
        return holder is not None and holder.X is not None
    except KeyError:  # a file with layers only
        return False


def _values(X: Any) -> Any:
    """A matrix of our own: dense, unless it is large and mostly zeros."""
    is_on_disk = hasattr(X, "to_memory")
    if is_on_disk:
        X = X.to_memory()
    size = math.prod(X.shape)
    if sparse.issparse(X) and size > _MOST_VALUES_MADE_DENSE and 2 * X.nnz < size:
        check_sparse(X.shape, X.nnz)
        rows = sparse.csr_array(X, dtype=np.float32, copy=not is_on_disk)
        rows.sum_duplicates()
        return SparseValues(rows)
    check_shape(*X.shape)
    X = X.tocsr() if sparse.issparse(X) else X
    dense = np.empty(X.shape)
    for block in row_blocks(X.shape):
        dense[block] = X[block].toarray() if sparse.issparse(X) else X[block]
    return dense


def read_anndata(data: Any, options: Options) -> Study:
    holders = {"X": data, "raw": data.raw}
    layers = [name for name, holder in holders.items() if _has_matrix(holder)] + [name for name in data.layers if name]
    if not layers:
        raise MetafsError("it holds no expression matrix.")
    layer = find(options.layer or layers[0], layers, "layer")
    if layer in data.layers:
        holder, X = data, data.layers[layer]
    else:
        holder, X = holders[layer], holders[layer].X
    study = Study(_values(X), series_texts(holder.var_names))
    study.samples = series_texts(data.obs_names)
    study.fields = {str(name): series_texts(column) for name, column in data.obs.items()}
    if symbols := [name for name in holder.var if vocabulary.is_symbol(str(name)) or name == "feature_name"]:
        study.symbols = series_texts(holder.var[symbols[0]])
    if len(layers) > 1:
        study.notes.append(f"Read the matrix '{layer}' (layer= for another of {listing(layers)}).")
    return study
