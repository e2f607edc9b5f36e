"""Score the learned attributes with each kind of feature: python -m benchmarks.attributes DIR."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, roc_auc_score

from affkg.activity import Attribute
from affkg.cli.output import say
from affkg.kg.predict.attributes.classifier import Classifier
from affkg.kg.predict.attributes.features import Specimen
from affkg.kg.predict.attributes.parts import PartDetectors
from affkg.kg.predict.scores import calibration_error
from benchmarks.attribute_objects import Known, real, simulated
from simulator.script import run

KINDS = ("paper", "geometry", "dinov2", "paper+dinov2", "geometry+dinov2")
Split = tuple[Sequence[Known], Sequence[Known]]


def judge(attribute: str, kinds: str, splits: Sequence[Split]) -> str:
    """Return the macro F1 and the calibration error on the second of each pair, after the first."""
    truths: list[str] = []
    answers: list[Attribute] = []
    for taught, asked in splits:
        examples = [(getattr(one, attribute), Specimen.of(one.entity, one.name)) for one in taught]
        fitted = Classifier.fit(examples, kinds.split("+"))
        for one in asked:
            specimen = Specimen.of(one.entity)
            knows = fitted and specimen.has(kinds.split("+"))
            answers.append(fitted[0](specimen) if fitted and knows else Attribute(value="?", confidence=0))
            truths.append(getattr(one, attribute))
    said = [answer.value for answer in answers]
    error = calibration_error(np.array([one.confidence for one in answers]), np.equal(said, truths))
    return f"{f1_score(truths, said, labels=sorted(set(truths)), average='macro'):.2f} ({error:.2f})"


def each_left_out(objects: Sequence[Known], attribute: str) -> Iterator[Split]:
    """Hold out all views of one physical object at a time."""
    known = [one for one in objects if getattr(one, attribute)]
    for name in sorted({one.name for one in known}):
        yield [one for one in known if one.name != name], [one for one in known if one.name == name]


def judge_parts(taught: Sequence[Known], asked: Sequence[Known]) -> str:
    """Find the parts of containers, and tell how well they mark containers that were not trained on."""
    yes, no = (
        [Specimen.of(one.entity, one.name) for one in taught if _hollow(one) == s] for s in (True, False)
    )
    fitted = PartDetectors.fit({"can-contain": (yes, no)}, [])
    if fitted is None:
        return "none found"
    found = [fitted[0](Specimen.of(one.entity))[0] for one in asked]
    chances = [1 - confidence if name == "none" else confidence for name, confidence in found]
    return f"AUC {roc_auc_score([_hollow(one) for one in asked], chances):.2f}"


def _hollow(one: Known) -> bool:
    return bool(one.thing and one.thing.hollow)


def report(made: list[Known], found: list[Known]) -> None:
    """Print the scores. The first half of the simulated objects is for training."""
    taught, asked = made[: len(made) // 2], made[len(made) // 2 :]
    tasks = {
        f"shape, simulated, from {len(taught)}": ("shape", [(taught, asked)]),
        "shape, simulated, from 20": ("shape", [(taught[at : at + 20], asked) for at in (0, 20, 40)]),
        "shape, simulated to real": ("shape", [(taught, [one for one in found if one.shape])]),
        "shape, real": ("shape", list(each_left_out(found, "shape"))),
        "material, real": ("material", list(each_left_out(found, "material"))),
    }
    say(f"{'Macro F1 (calibration error)':30}" + "".join(f"{kinds:>17}" for kinds in KINDS))
    for task, (attribute, splits) in tasks.items():
        say(f"{task:30}" + "".join(f"{judge(attribute, kinds, splits):>17}" for kinds in KINDS))
    say(f"Parts of simulated containers: {judge_parts(taught, asked)}")
    measures = [(one.entity.attributes or {}, one.thing) for one in made if one.thing]
    errors = [
        abs(float(measured["height"].value) - 2 * thing.half[2])
        for measured, thing in measures
        if "height" in measured
    ]
    say(f"Simulated height: median error {1000 * np.median(errors):.0f} mm, of {len(errors)} in {len(made)}")


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.attributes", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="DIR", help="the real tabletops")
    report(list(simulated(range(60))), list(real(parser.parse_args().folder)))
    return 0


if __name__ == "__main__":
    run(main)
