"""A run's folder: its one record, from which MLflow and the report are rebuilt."""
