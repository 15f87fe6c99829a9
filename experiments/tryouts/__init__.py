"""The Try it page: the models at work on a drawing of the researcher's own."""
