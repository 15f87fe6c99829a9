"""A study's results: its response table, charts and exports."""
