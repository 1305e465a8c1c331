"""seqeval's functions, with its module paths, signatures, numbers and report text: change one import.

>>> f1_score([["B-PER", "I-PER", "O", "B-LOC"]], [["B-PER", "I-PER", "O", "O"]])
0.6666666666666666
"""

from nereval.compat.seqeval._rates import UndefinedMetricWarning
from nereval.compat.seqeval.metrics import (
    accuracy_score,
    classification_report,
    f1_score,
    precision_score,
    recall_score,
)
from nereval.compat.seqeval.scheme import BILOU, IOB1, IOB2, IOBES, IOE1, IOE2

__all__ = [
    "BILOU",
    "IOB1",
    "IOB2",
    "IOBES",
    "IOE1",
    "IOE2",
    "UndefinedMetricWarning",
    "accuracy_score",
    "classification_report",
    "f1_score",
    "precision_score",
    "recall_score",
]
