"""From a panel to biology: expression by class, survival, co-expression and enrichment."""
