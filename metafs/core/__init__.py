"""Preprocessing, search and validation. Nothing here knows of Hydra, MLflow or plots."""
