"""Each job through its command, its page and the library, at one size and at ten times that.

    TURING_TEST_DATA=FOLDER python -m benchmarks.interfaces [--scales 1 10] [--keep FOLDER]

A scale of 1 is 30 questions and 20 judges. The pictures are from evaluation alphabets, which
nothing was tuned on, except those of films, which need recorded strokes. The table goes to standard
output, and each timing, with the CPU time of all processes, to standard error.
"""
