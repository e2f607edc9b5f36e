"""The learned attributes: material, shape and parts."""

from affkg.kg.predict.attributes.stored import Classifiers, describe_video, load
from affkg.kg.predict.attributes.training import Trained, train

__all__ = ["Classifiers", "Trained", "describe_video", "load", "train"]
