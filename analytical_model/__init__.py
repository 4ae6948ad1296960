"""Predicts how a parallel job scales: the paper's equations, and a model fitted to real runs.

Nothing here needs Spark. scipy and matplotlib load only when something is fitted or drawn.
"""

from analytical_model._advice import Advice, recommend
from analytical_model._calibrated import CalibratedModel, Prediction
from analytical_model._comparison import Comparison, Score
from analytical_model._measurements import Measurements, load
from analytical_model._paper import PaperModel, Scaling, das
from analytical_model._report import write_report

__all__ = [
    "Advice",
    "CalibratedModel",
    "Comparison",
    "Measurements",
    "PaperModel",
    "Prediction",
    "Scaling",
    "Score",
    "das",
    "load",
    "recommend",
    "write_report",
]
