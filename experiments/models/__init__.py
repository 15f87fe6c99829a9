from experiments.models.intakes import Chunk, Intake
from experiments.models.jobs import Rehearsal, ScheduledBackup, Worker
from experiments.models.judging import Erasure, Judge, Problem, Response, Showing, Tally, Trial
from experiments.models.payments import Payment, PaymentList
from experiments.models.searches import Search
from experiments.models.stimuli import BplLibrary, Corpus, Picture, Question, QuestionSet, Source
from experiments.models.studies import Condition, Document, Look, Role, Study
from experiments.models.tryouts import Panel, Tryout
from experiments.models.weights import Weights

__all__ = [
    "BplLibrary",
    "Chunk",
    "Condition",
    "Corpus",
    "Document",
    "Erasure",
    "Intake",
    "Judge",
    "Look",
    "Panel",
    "Payment",
    "PaymentList",
    "Picture",
    "Problem",
    "Question",
    "QuestionSet",
    "Rehearsal",
    "Response",
    "Role",
    "ScheduledBackup",
    "Search",
    "Showing",
    "Source",
    "Study",
    "Tally",
    "Trial",
    "Tryout",
    "Weights",
    "Worker",
]
