"""The science of Visual Turing Test: arrays and tables in, arrays and tables out."""
