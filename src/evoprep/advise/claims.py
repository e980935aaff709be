"""Each question about a table, with its verdict and the sentence that every output shows."""

import math
from dataclasses import replace

import pandas as pd

from evoprep.advise.advice import Advice
from evoprep.advise.goal import AUC, COST, first_best
from evoprep.advise.performance import Performance
from evoprep.advise.problem import Problem
from evoprep.advise.scores import CLASSIFIERS, Scores, shown
from evoprep.core.names import count, in_a_row, listing, quote
from evoprep.estimators.scalings import CONTROL, METHODS
from evoprep.experiment.contrast import POINTS, Contrast
from evoprep.experiment.findings import Finding, claims_table

MARGIN = 3  # A model that loses fewer points than this is "as accurate as" another.
STATEMENTS = {
    "signal": "Something beats the majority class",
    **{f"scaling/{name}": f"Scaling helps {words}" for name, words in CLASSIFIERS.items()},
    "subset": "A subset keeps the accuracy",
    "projection": "The projection is as accurate as a random forest",
    "formula": "The formula is as accurate as a random forest",
    "saved": "The saved model is as accurate as a random forest",
    "cost": "The saved model is as accurate as gradient boosting",
    "constraints": "The saved model is as accurate as one without the constraints",
    "mistakes": "The saved model's mistakes cost less than flagging all rows or none",
    "test": "The scores on the test file agree with the promise",
}
_MOST_NAMED = 12
_RIVALS = {
    "logistic": "logistic regression",
    "tree": "a small tree",
    "forest": "a random forest",
    "boosting": "gradient boosting",
}
_KINDS: dict[str | None, str] = {"formula": "a formula", "logistic": "a logistic regression"}
_SIDES = {"better": "ahead of", "inconclusive": "not told apart from", "worse": "behind"}


def judge(advice: Advice) -> dict[str, Finding]:
    if not advice.supervised:
        return {"subset": _unsupervised_subset(advice)}
    scores, signal = advice.scores, _signal(advice)
    return {
        "signal": signal,
        **{f"scaling/{name}": _scaling(advice, name, signal) for name in scores.classifiers},
        "subset": _subset(advice),
        "projection": _standing(
            scores, "projection", "The projection of the kept columns to two dimensions"
        ),
        "formula": _standing(scores, "formula", "The formula"),
        "saved": _saved(advice),
        "cost": _against(scores, "saved", "boosting", "The saved model"),
        **({"constraints": _constraints(advice)} if advice.problem.constraints else {}),
        **({"mistakes": _mistakes(advice)} if scores.goal.cost else {}),
        **({"test": _test(advice, advice.tested)} if advice.tested else {}),
    }


def as_table(advice: Advice, findings: dict[str, Finding]) -> pd.DataFrame:
    """Return ``claims.csv``."""
    share = POINTS * advice.settings["unsupervised"]["explained"]
    unsupervised = {"subset": f"A subset explains {share:g}% of the variation"}
    return claims_table("advise", STATEMENTS if advice.supervised else unsupervised, findings)


def _words(lead: Contrast, scores: Scores) -> str:
    if math.isnan(lead.interval.estimate):
        return "an unknown amount, for lack of scores"
    sense = ", where plus is better" * scores.metric.startswith("neg_")
    return lead.words("points", "+z.1f").replace("points", f"points of {scores.words}{sense}", 1)


def _against(scores: Scores, approach: str, rival: str, subject: str) -> Finding:
    """Judge whether an approach is as accurate as a baseline, in words that the verdict picks."""
    lead = scores.lead(approach, rival, margin=MARGIN)
    name = "one on all columns" if approach == "subset" else _RIVALS[rival]
    if approach in scores.failed or rival in scores.failed:
        return Finding("inconclusive", f"{subject} is not compared with {name}, as a fit failed")
    claim = {
        "supported": f"{subject} is less than {MARGIN} points behind {name}, if at all",
        "contradicted": f"{subject} is more than {MARGIN} points behind {name}",
        "inconclusive": f"{subject} may or may not be within {MARGIN} points of {name}",
    }[lead.non_inferiority]
    if lead.outcome == "better":
        claim = f"{subject} is ahead of {name}"
    return Finding(lead.non_inferiority, f"{claim}: it differs by {_words(lead, scores)}", lead)


def _after(sentence: str, finding: Finding) -> Finding:
    return replace(finding, evidence=f"{sentence}. {finding.evidence}")


def _signal(advice: Advice) -> Finding:
    scores, sample = advice.scores, advice.sample
    rivals = [name for name in scores.labels if name not in ("majority", "saved")]
    members = sample.independent_rows() / (advice.settings["folds"] + (sample.times is not None))
    # A rare class can be ranked well and yet never be the likelier one, so the AUC has its say.
    # Only the lower bounds decide, so two metrics cost what one two-sided comparison would.
    leads = {
        scores.metric: [scores.lead(name, "majority", comparisons=len(rivals)) for name in rivals],
        AUC: [scores.above_guessing(name, members, len(rivals)) for name in rivals],
    }

    def largest(among: list[Contrast]) -> Contrast:
        return among[first_best([lead.interval.estimate for lead in among])]

    for metric, own in leads.items():
        if clear := [lead for lead in own if lead.outcome == "better"]:
            caveat = f", though none clearly does in {scores.words}" * (metric != scores.metric)
            evidence = (
                f"The columns predict the class: {len(clear)} of {len(rivals)} approaches beat "
                f"the majority class in {scores.goal.metrics[metric]}{caveat}"
            )
            return Finding("supported", evidence, largest(clear))
    nearest = largest(leads[scores.metric])
    evidence = "Nothing beats the majority class by more than chance allows: the largest lead is"
    return Finding("inconclusive", f"{evidence} {_words(nearest, scores)}", nearest)


def _scaling(advice: Advice, classifier: str, signal: Finding) -> Finding:
    scores, name, best = advice.scores, CLASSIFIERS[classifier], advice.best_scaling(classifier)
    # The winner's own lead would flatter it, unless corrected for the number of scalings. So the
    # first evidence is what each split gains by the scaling that its training rows chose.
    gain, what = scores.lead(classifier, f"{classifier}/{CONTROL}"), "Picking the best scaling"
    leads = scores.scaling_leads(classifier)
    if gain.outcome != "better" and best in leads and leads[best].outcome == "better":
        gain, what = leads[best], f"{METHODS[best].label} scaling"
    harmful = ", ".join(METHODS[each].label for each in leads if leads[each].outcome == "worse")
    verdict = gain.superiority
    if signal.verdict != "supported" or (verdict == "supported" and best == CONTROL):
        verdict, answer = "inconclusive", "no scaling can be recommended"
    elif verdict == "supported":
        answer = f"use {METHODS[best].label} scaling, {METHODS[best].formula}"
    else:
        answer = "no scaling clearly helps" + f", and some harm ({harmful})" * bool(harmful)
    evidence = f"For {name}, {answer}. {what} makes a difference of {_words(gain, scores)}"
    return Finding(verdict, evidence, gain)


def _keep(advice: Advice) -> str:
    kept, total = advice.kept, advice.sample.X.shape[1]
    noun = "remaining column" if advice.left_out else "column"
    if len(kept) == total:
        return f"Keep all {total:,} {noun}s" if total > 1 else f"Keep the one {noun}"
    return f"Keep {len(kept):,} of {count(total, noun)} ({listing(kept, _MOST_NAMED)})"


def _subset(advice: Advice) -> Finding:
    extra = [name for name in advice.kept if name not in advice.model.columns]
    if len(advice.kept) == advice.sample.X.shape[1]:
        users = "the saved model or a forest" if extra else "the saved model"
        return Finding("inconclusive", f"{_keep(advice)}, since {users} uses each")
    finding = _against(advice.scores, "subset", "forest", "A forest on these")
    use = "They are what the saved model reads"
    if extra:
        use = f"The saved model does without {listing(extra, _MOST_NAMED)}, which a forest needs"
    return _after(f"{_keep(advice)}. {use}", finding)


def _unsupervised_subset(advice: Advice) -> Finding:
    scores, wanted = advice.scores, advice.settings["unsupervised"]["explained"]
    explained = scores.of("subset", "explained")
    evidence = (
        f"{_keep(advice)}. On rows that had no part in the choice, a subset chosen this way "
        f"explains {scores.shown('subset', 'explained')} of the variation in the table's "
        "principal components"
    )
    level = scores.contrast(explained, within=(0, 1))
    return Finding(scores.contrast(explained, wanted).superiority, evidence, level)


def _standing(scores: Scores, approach: str, subject: str) -> Finding:
    finding = _against(scores, approach, "forest", "It")
    if approach in scores.failed:
        return replace(finding, evidence=f"{subject} failed")
    sides: dict[str, list[str]] = {side: [] for side in _SIDES.values()}
    for baseline, words in _RIVALS.items():
        if baseline not in (*scores.failed, "forest"):
            sides[_SIDES[scores.lead(approach, baseline).outcome]].append(words)
    standing = "; ".join(f"{side} {in_a_row(names)}" for side, names in sides.items() if names)
    return _after(f"{subject} has {scores.words} {scores.shown(approach)}: {standing}", finding)


def _saved(advice: Advice) -> Finding:
    scores, metrics = advice.scores, advice.problem.goal.metrics
    expected = [
        f"{words} {scores.shown('saved', metric)}"
        for metric, words in metrics.items()
        if metric != COST
    ]
    rows = "later rows" if advice.problem.order else "new rows"
    kind = _KINDS[advice.model.approach]
    promise = f"The saved model is {kind}. On {rows}, expect {in_a_row(expected)}"
    return _after(promise, _against(scores, "saved", "forest", "It"))


def _constraints(advice: Advice) -> Finding:
    constraints, problem, scores = advice.problem.constraints, advice.problem, advice.scores
    chance = f"the chance of {quote(problem.classes[problem.goal.positive])}"
    up, down = (
        " or ".join(map(quote, each)) for each in (constraints.increasing, constraints.decreasing)
    )
    rules = {
        f"{chance} never falls as {up} rises": up,
        f"{'it' if up else chance} never rises as {down} rises": down,
        "each term reads one column": constraints.additive,
        f"at most {count(constraints.columns or 0, 'column')} may be read": constraints.columns,
        f"there may be at most {count(constraints.terms or 0, 'term')}": constraints.terms,
        f"the model is {_KINDS.get(constraints.model)}": constraints.model,
    }
    held = "; ".join(rule for rule, is_asked in rules.items() if is_asked)
    lead = scores.lead("saved", "unconstrained", margin=MARGIN)
    price = f"Beside a model without them, the saved one differs by {_words(lead, scores)}"
    return Finding(
        lead.non_inferiority, f"Your constraints hold by construction: {held}. {price}", lead
    )


def _mistakes(advice: Advice) -> Finding:
    """Set the model's cost against the cheaper of the two rules that read no column."""
    scores, held, ratio = advice.scores, advice.held_out, advice.scores.goal.cost or 0
    by_split = (advice.performance([name]) for name in advice.folds.index)
    shares = pd.Series([each.share(each.wanted) for each in by_split], advice.folds.index)
    costs = {"all": 1 - shares, "none": ratio * shares}
    cheaper = min(costs, key=lambda rule: costs[rule].mean())
    saving = scores.contrast(costs[cheaper], -scores.of("saved", COST), scale=1)
    evidence = (
        f"With a missed {quote(held.classes[scores.goal.positive])} at {ratio:g} and a false alarm "
        f"at 1, expect a cost per row of {scores.shown('saved', COST)}. Flagging all rows costs "
        f"{costs['all'].mean():.3f}, and flagging none {costs['none'].mean():.3f}. Beside flagging "
        f"{cheaper}, the model saves {saving.words('per row', 'z.3f')}"
    )
    return Finding(saving.superiority, evidence, saving)


def _other_shares(test: Performance, problem: Problem) -> str:
    """Say so if the class of interest is clearly commoner or rarer in the test file."""
    usual, wanted = problem.dataset.y == problem.goal.positive, test.wanted
    if (Contrast(wanted) - Contrast(usual)).outcome == "inconclusive":
        return ""
    return (
        f". The file has {wanted.mean():.1%} {quote(problem.classes[problem.goal.positive])} and "
        f"the table {usual.mean():.1%}, which alone moves accuracy and log loss"
    )


def _test(advice: Advice, test: Performance) -> Finding:
    scores = advice.scores
    leads, names = test.against(scores), scores.goal.metrics
    found = [f"{names[metric]} {shown(test.level(metric), metric)}" for metric in leads]
    evidence = f"On the test file's {count(len(test.y), 'row')} it has {in_a_row(found)}. "
    differences = [
        f"{side} than promised in {in_a_row(clear)}"
        for side in ("worse", "better")
        if (clear := [names[metric] for metric in leads if leads[metric].outcome == side])
    ]
    lead = leads.get(scores.metric)
    if differences:
        evidence += f"That does not agree with the promise: it is {', and '.join(differences)}"
        return Finding("contradicted", evidence + _other_shares(test, advice.problem), lead)
    if lead is None or not lead.interval.known:
        return Finding("inconclusive", f"{evidence}These rows cannot check the promise", lead)
    return Finding("supported", f"{evidence}That agrees with the promise, within the noise", lead)
