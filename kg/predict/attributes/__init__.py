"""The learned attributes: material, shape and parts."""

from affkg.kg.predict.attributes.stored import Classifiers, describe_video, load
from affkg.kg.predict.attributes.training import FEATURES, Trained, train

__all__ = ["FEATURES", "Classifiers", "Trained", "describe_video", "load", "train"]
