"""A classifier's figures."""

from functools import partial

import numpy as np

from anthesis.evaluation.assessment import Assessment, Case, Confusion, mean_over, ratios, worst_of
from anthesis.evaluation.trial import Trial
from anthesis.inference.whole_image import estimate


def assess_classifier(trial: Trial) -> Assessment:
    answers = trial.run(lambda example, frame: (example, estimate(trial.model, frame).values))
    # The labels' classes come first in both directions, so that the diagonal is right.
    own_names = {theirs: trial.labels[ours] for ours, theirs in trial.known.items()}
    said = [own_names.get(number, name) for number, name in enumerate(trial.model.card.labels)]
    columns = list(dict.fromkeys([*trial.labels, *said]))
    counts = np.zeros((len(trial.labels), len(columns)), int)
    cases = []
    for example, scores in answers:
        observed, predicted = trial.labels[example.target], said[scores.argmax()]
        counts[example.target, columns.index(predicted)] += 1
        caption = f"{observed}, taken for {predicted} ({scores.max():.2f})"
        picture = partial(trial.evidence, example.path)
        cases.append(Case(example.path, scores.max() * (predicted != observed), caption, picture))

    right, observed_totals, predicted_totals = counts.diagonal(), counts.sum(1), counts.sum(0)
    per_class = {
        label: {"images": int(observed_totals[n])}
        | ratios(
            precision=(right[n], predicted_totals[n]),
            recall=(right[n], observed_totals[n]),
            f1=(2 * right[n], observed_totals[n] + predicted_totals[n]),
        )
        for n, label in enumerate(trial.labels)
    }
    figures = ratios(accuracy=(right.sum(), len(answers)))
    figures |= mean_over(per_class, "recall", "balanced_accuracy")
    figures |= ratios(baseline_accuracy=(observed_totals.max(), len(answers)))
    confusion = Confusion(list(trial.labels), columns, counts.tolist())
    return Assessment(
        "classify", figures, per_class, [], worst_of(cases), confusion, image_count=len(answers)
    )
