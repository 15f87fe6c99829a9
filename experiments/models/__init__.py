from experiments.models.jobs import Rehearsal, Worker
from experiments.models.judging import BonusList, Judge, Problem, Trial
from experiments.models.stimuli import BplLibrary, Corpus, Picture, Question, QuestionSet
from experiments.models.studies import Condition, Study

__all__ = [
    "BonusList",
    "BplLibrary",
    "Condition",
    "Corpus",
    "Judge",
    "Picture",
    "Problem",
    "Question",
    "QuestionSet",
    "Rehearsal",
    "Study",
    "Trial",
    "Worker",
]
