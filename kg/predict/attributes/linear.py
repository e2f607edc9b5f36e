"""Linear SVMs as plain arrays, and what makes their scores probabilities."""

import warnings
from collections.abc import Sequence

import numpy as np

from affkg.kg.predict.attributes.features import Array

FOLDS = 4
_MAX_SHARPNESS = 30
_PLATT_RIDGE = 0.01


def svm(features: Array, classes: Array) -> Array:
    """Return (features + 1, classes) weights of one SVM a class, with the bias last."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        fitted = LinearSVC(class_weight="balanced", tol=1e-3, random_state=0).fit(features, classes)
    weights = np.c_[fitted.coef_, fitted.intercept_].T
    return np.asarray(np.c_[-weights, weights] if weights.shape[1] == 1 else weights, np.float32)


def scores(features: Array, weights: Array) -> Array:
    """Return each row's score for each class."""
    return np.asarray(features @ weights[:-1] + weights[-1])


def folds(classes: Array, groups: Sequence[str]) -> Array:
    """Deal groups out to folds, class by class. Where that would hold a whole class out, deal single rows."""
    for keys in (groups, range(len(groups))):
        fold_of: dict[object, int] = {}
        for at in np.argsort(classes, kind="stable"):
            fold_of.setdefault(keys[at], len(fold_of) % FOLDS)
        fold_of_row = np.array([fold_of[key] for key in keys])
        if all(len(set(fold_of_row[classes == label])) > 1 for label in set(classes)):
            break
    return fold_of_row


def softmax(margins: Array, sharpness: float) -> Array:
    """Return the softmax of each row of scores times `sharpness`, the inverse temperature."""
    powers = np.exp(sharpness * (margins - margins.max(axis=-1, keepdims=True)))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def fit_sharpness(margins: Array, classes: Array) -> float:
    """Return the sharpness that best fits held-out scores.

    As in Platt's method, each class is credited with one mistake, so that few examples never give certainty.
    """
    from scipy.optimize import minimize_scalar

    count = margins.shape[1]
    smoothing = 1 / (np.bincount(classes)[classes, None] + 2)
    targets = np.where(np.eye(count, dtype=bool)[classes], 1 - smoothing, smoothing / (count - 1))
    best = minimize_scalar(
        lambda value: -np.sum(targets * np.log(softmax(margins, value) + 1e-12)), bounds=(0, _MAX_SHARPNESS)
    )
    return float(best.x)


def platt(margins: Array, yes: Array) -> Array:
    """Return the slope and the shift that turn held-out scores into log odds."""
    from sklearn.linear_model import LogisticRegression

    targets = np.where(yes, 1 - 1 / (np.sum(yes) + 2), 1 / (np.sum(~yes) + 2))
    fitted = LogisticRegression(alpha=_PLATT_RIDGE).fit(
        np.tile(margins, 2)[:, None], np.repeat([1, 0], len(yes)), np.r_[targets, 1 - targets]
    )
    return np.array([fitted.coef_[0, 0], fitted.intercept_[0]])
