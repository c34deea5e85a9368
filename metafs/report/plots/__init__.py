"""The report's figures. Each function returns a block for the page."""
