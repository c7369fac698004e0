"""The council's results in words, for the terminal and for notes alike."""

from __future__ import annotations

from collections.abc import Sequence

from engine.reasoning.council import results as r


def _cited(evidence: Sequence[r.Evidence]) -> str:
    return f"({', '.join(each.reference + ', gone' * (not each.exists) for each in evidence) or 'no evidence'})"


def _chance(probability: float | None) -> str:
    return "unstated" if probability is None else f"{probability:.0%}"


def _named(position: r.Position) -> str:
    return position.id if position.text == position.id else f"{position.id} ({position.text})"


def exhibit(each: r.Evidence) -> str:
    return f"{each.reference}{' (gone)' * (not each.exists)}: {each.text}"


def verdict(held: r.Deliberation) -> str:
    leading = next((each for each in held.positions if each.id == held.leading), None)
    if leading is None:
        return f"{held.verdict}: {held.reason}"
    words = f"{_named(leading)}, with {leading.share:.0%} of the weight"
    return words if held.status == "believed" else f"{held.verdict}: {held.reason}. The leading position was {words}"


def claim(each: r.Claim) -> str:
    about = f"{each.seat} for {each.position}, confidence {_chance(each.confidence)}, {each.standing}"
    return f"{about}: {each.text} {_cited(each.evidence)}"


def objection(each: r.Objection) -> str:
    answers = "".join(f" Answer of {one.seat}: {one.text} {_cited(one.evidence)}" for one in each.answers)
    about = f"{each.seat} against {each.position}{', which it defeats' * each.defeats}"
    return f"{about}: {each.text} {_cited(each.evidence)}{answers}"


def dissent(each: r.Dissent) -> str:
    return f"{each.seat} for {each.position}, {each.ended.replace('_', ' ')}: {each.opinion or 'no opinion on record'}"


def forecast(each: r.Forecast) -> str:
    state = each.state
    grade = each.grade and f"graded {each.grade.outcome} by {each.grade.by} on {each.grade.date}: {each.grade.evidence}"
    reviews = f"; review due at {', '.join(map(str, each.reviews_due))} days" if each.reviews_due else ""
    staked = f"{each.id}: {each.position} at {_chance(each.probability)} by {each.due or 'no day'}"
    return f"{staked}; wrong if: {each.falsifier or 'unstated'} ({grade or state}{reviews})"


def reputation(each: r.Reputation) -> str:
    low, high = each.interval
    skill = f"skill {each.skill:.2f} ({low:.2f} to {high:.2f}), {each.graded} graded"
    record = f", effectively {each.effective_sample:.1f}, Brier {each.brier:.3f}" if each.graded else ""
    return f"{each.seat}: {each.reputation:.2f}; {skill}{record}"


def waiver(each: r.Waiver) -> str:
    return f"{each.article}, by {each.by}: {each.reason}"


def event(each: r.Event) -> str:
    moved = f"{each.before} to {each.after or 'nothing'}" if each.before else each.after
    return f"revision {each.revision}, {each.subject}: {moved} ({each.because})"


def precedent(each: r.Precedent) -> str:
    figures = {"similarity": each.similarity, "accuracy": each.accuracy, "calibration": each.calibration}
    details = [each.status, f"validity {each.validity}", *([f"outcome {each.outcome}"] if each.outcome else [])]
    details += [f"{name} {value:.2f}" for name, value in figures.items() if value is not None]
    answer = each.conclusion if each.status in ("believed", "disproven") else each.verdict
    return (
        f"{'WARNING ' * (each.use == 'warning')}{each.id} {each.date}: {each.question} {answer} ({', '.join(details)})"
    )


def deliberation(held: r.Deliberation) -> dict[str, list[str]]:
    """By heading."""
    return {
        "Positions": [
            f"{_named(each)}: {each.share:.0%}, {', '.join(each.seats) or 'nobody'}" for each in held.positions
        ],
        "Exhibits": list(map(exhibit, held.exhibits)),
        "Claims": list(map(claim, held.claims)),
        "Objections": list(map(objection, held.objections)),
        "Dissent": list(map(dissent, held.dissent)),
        "Forecasts": list(map(forecast, held.forecasts)),
        "Unknowns": [f"{each.seat}: {each.text}" for each in held.unknowns],
        "Actions": [f"{each.seat}: {each.text}" for each in held.actions],
        "Absent": [f"{each.seat}: {each.absent_because or 'no stance'}" for each in held.seats if not each.present],
        "Breaches": [f"{each.article} ({', '.join(each.subjects)}): {each.text}" for each in held.breaches],
        "Waivers": list(map(waiver, held.waivers)),
        "Precedents": [
            f"{each.id}: similarity {each.similarity:.2f}, then {each.validity}" for each in held.precedents
        ],
        "Warnings": [f"disproven: {line}" for line in held.briefing.get("warnings", ())],
    }
