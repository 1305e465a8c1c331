"""The names of `seqeval.metrics`."""

from nereval.compat.seqeval.metrics import sequence_labeling, v1
from nereval.compat.seqeval.metrics.sequence_labeling import (
    accuracy_score,
    classification_report,
    f1_score,
    performance_measure,
    precision_score,
    recall_score,
)

__all__ = [
    "accuracy_score",
    "classification_report",
    "f1_score",
    "performance_measure",
    "precision_score",
    "recall_score",
    "sequence_labeling",
    "v1",
]
