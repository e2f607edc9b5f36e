"""The learned attributes: material, shape and parts."""

from affkg.kg.predict.attributes.stored import Classifiers, describe_video, load
from affkg.kg.predict.attributes.training import ClassifierReport, train

__all__ = ["ClassifierReport", "Classifiers", "describe_video", "load", "train"]
