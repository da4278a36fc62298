"""Answers that a model wrote and labelled from the statements, without sight of the checks."""

from answers import Answer


def right(name, *pieces):
    """A whole answer, typed over the starter."""
    return Answer(name, code="\n".join(pieces), start="starter")


def wrong(base, *slips):
    """For each (the sentence that it breaks, old text, new text), `base` with that one edit."""
    return [_edited(base, *slip) for slip in slips]


def _edited(base, name, old, new):
    assert base.code.count(old) == 1, f"{name}: {old!r} occurs {base.code.count(old)} times"
    return Answer(name, code=base.code.replace(old, new), start="starter", points=0)
