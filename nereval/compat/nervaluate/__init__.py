"""nervaluate's `Evaluator`, with its arguments, results and reports: change one import.

>>> found = Evaluator([["B-PER", "I-PER"]], [["B-PER", "O"]], tags=["PER"]).evaluate()["overall"]
>>> found["strict"].incorrect, found["partial"].f1, found["ent_type"].f1
(1, 0.5, 1.0)
"""

from nereval.compat.nervaluate.evaluator import Evaluator
from nereval.compat.nervaluate.utils import collect_named_entities, conll_to_spans, list_to_spans

__all__ = ["Evaluator", "collect_named_entities", "conll_to_spans", "list_to_spans"]
