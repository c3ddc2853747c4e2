"""Simulated operators who sit the paper's protocol."""

from assist_study.cohorts.recipes import RECIPES
from assist_study.cohorts.sitting import Cohort, synthesize

__all__ = ["RECIPES", "Cohort", "synthesize"]
