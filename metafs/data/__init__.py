"""From a user's file, object or catalogue name to a `Dataset`."""

from metafs.data.dataset import Dataset

__all__ = ["Dataset"]
