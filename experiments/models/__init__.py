from experiments.models.jobs import Rehearsal, Worker
from experiments.models.judging import BonusList, Judge, Problem, Trial
from experiments.models.stimuli import BplLibrary, Corpus, Picture, Question, QuestionSet
from experiments.models.studies import Condition, Study
from experiments.models.tryouts import Panel, Tryout

__all__ = [
    "BonusList",
    "BplLibrary",
    "Condition",
    "Corpus",
    "Judge",
    "Panel",
    "Picture",
    "Problem",
    "Question",
    "QuestionSet",
    "Rehearsal",
    "Study",
    "Trial",
    "Tryout",
    "Worker",
]
