"""AnnData, as an object or an .h5ad file."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np

from metafs.data import vocabulary
from metafs.data.limits import check_shape
from metafs.data.messages import listing, optional_module, reading
from metafs.data.names import find
from metafs.data.options import Options
from metafs.data.readers.tables import series_texts
from metafs.data.study import Study
from metafs.errors import MetafsError


def read_h5ad(path: Path, options: Options) -> Study:
    anndata, h5py = optional_module("anndata"), optional_module("h5py")

    def check(item: Any) -> None:
        shape = item.attrs.get("shape", item.attrs.get("h5sparse_shape", getattr(item, "shape", ())))
        if len(shape) == 2:
            check_shape(*shape)

    with reading("an .h5ad file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about files from older versions, which it reads all the same
        with h5py.File(path) as file:
            for name in ("X", "raw/X", "raw.X", *(f"layers/{layer}" for layer in file.get("layers", ()))):
                if name in file:
                    check(file[name])
        return read_anndata(anndata.read_h5ad(path), options)


def read_anndata(data: Any, options: Options) -> Study:
    layers = ["X"] * (data.X is not None) + ["raw"] * (data.raw is not None) + [name for name in data.layers if name]
    if not layers:
        raise MetafsError("it holds no expression matrix.")
    layer = find(options.layer or layers[0], layers, "layer")
    holder = data.raw if layer == "raw" and layer not in data.layers else data
    X = data.layers.get(layer, holder.X)
    check_shape(*X.shape)
    X = X.to_memory() if hasattr(X, "to_memory") else X
    study = Study(X.toarray() if hasattr(X, "toarray") else np.array(X), series_texts(holder.var_names))
    study.samples = series_texts(data.obs_names)
    study.fields = {str(name): series_texts(column) for name, column in data.obs.items()}
    if symbols := [name for name in holder.var if vocabulary.is_symbol(str(name)) or name == "feature_name"]:
        study.symbols = series_texts(holder.var[symbols[0]])
    if len(layers) > 1:
        study.notes.append(f"Read the matrix '{layer}' (layer= for another of {listing(layers)}).")
    return study
