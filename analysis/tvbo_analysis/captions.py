"""What a reader must be told beside any table or figure of these results."""

from collections.abc import Sequence

from .parameters import UNLIKE_OBJECTIVES, texts_of
from .results import Results

MOST_LISTED = 6
# Every replication faces the same one of these objectives.
FIXED = {"table": "rows", "function": "functions", "plugin": "functions"}


def listed(names: Sequence[str]) -> str:
    """Such as `a, b and c`. A long list is cut short."""
    if len(names) > MOST_LISTED:
        names = [*names[: MOST_LISTED - 1], f"{len(names) - MOST_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def partial_notice(results: Results) -> str:
    """Empty for a whole, finished and sound study."""
    if damaged := results.damage().sum():
        return f"Damaged: {damaged} of the file's rows left out; run its job again to mend it"
    if not results.partial:
        return ""
    attributes, progress = results.attrs, results.progress().sum()
    notice = f"Partial: {progress['done']} of {progress.sum()} replications done"
    if attributes["shards"] > 1:
        return f"{notice}, shard {attributes['shard']}/{attributes['shards']}"
    return notice if progress["pending"] else f"{notice}, other results pending"


def partial_notices(*files: Results) -> list[str]:
    """One for each file that needs it, which it names if there are several."""
    return [
        f"{notice} ({results.path.name})" if len(files) > 1 else notice
        for results in files
        if (notice := partial_notice(results))
    ]


def conditions(*files: Results) -> str:
    """Says what the errors are conditional on, and what the policies were told."""
    has_draws, fixed = False, set()
    unseen: list[str] = []
    trained: list[str] = []
    for results in files:
        keys = ["objective_source", "objective_train", *UNLIKE_OBJECTIVES]
        rows = results.parameters.reindex(columns=keys)
        names = zip(*(texts_of(rows, key) for key in UNLIKE_OBJECTIVES), strict=True)
        sources = rows["objective_source"].fillna("prior")
        for source, train, name in zip(sources, rows["objective_train"], names, strict=True):
            if source == "prior":
                has_draws = True
            elif source in FIXED:
                fixed.add(FIXED[source])
                (trained if train > 0 else unseen).append("".join(name))
    sentences = []
    if has_draws:
        sentences.append(
            "On draws from the prior, errors are over the draws and the noise, and a policy was "
            "told the true prior unless it has a model of its own."
        )
    if fixed:
        kinds = " and ".join(sorted(fixed))
        sentences.append(
            f"Errors on {listed(list(dict.fromkeys(unseen + trained)))} are conditional on these "
            f"very {kinds}, and say nothing of others."
        )
    if unseen:
        where = f"On {listed(list(dict.fromkeys(unseen)))}," if trained else "There"
        sentences.append(
            f"{where} the policies were told the mean and variance of values that they had not yet "
            "seen."
        )
    if trained:
        where = f"On {listed(list(dict.fromkeys(trained)))}," if unseen else "There"
        sentences.append(f"{where} the policies' prior is from the training rows alone.")
    return " ".join(sentences)
