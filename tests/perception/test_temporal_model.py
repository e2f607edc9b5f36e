"""The hidden Markov chain, and the one set of parameters."""

from dataclasses import fields
from itertools import product

import numpy as np
import pytest

from affkg.ingest.config import CONFIG, Config
from affkg.ingest.relations.hmm import posterior


@pytest.mark.parametrize("seed", range(10))
def test_the_posterior_is_that_of_all_courses_added_up(seed):
    random = np.random.default_rng(seed)
    evidence, seconds, rate = (
        random.normal(0, 2, 7),
        np.cumsum(random.uniform(0.2, 1, 7)),
        random.uniform(0, 2, 7),
    )
    change = (1 - np.exp(-2 * rate[1:] * np.diff(seconds))) / 2
    courses = np.array(list(product((0, 1), repeat=7)))
    odds = np.exp(courses @ evidence) * np.where(np.diff(courses), change, 1 - change).prod(axis=1)
    assert posterior(evidence, seconds, rate) == pytest.approx(odds @ courses / odds.sum())


def test_one_wrong_frame_is_outvoted_and_a_long_unseen_time_is_doubtful():
    seconds, evidence = np.arange(100) / 5, np.full(100, CONFIG.max_log_odds)
    evidence[10], evidence[30:70] = -CONFIG.max_log_odds, 0
    chance = posterior(evidence, seconds, CONFIG.transition_rate_hz)
    assert chance[10] > 0.5
    assert 0.5 < chance[50] < 0.7 < chance[30]
    assert posterior(evidence, seconds, 0)[50] > 0.99


def test_there_are_few_parameters():
    assert len(fields(Config)) <= 60
