"""How much is known of a flare's eruption. Each stage includes the ones before it."""

from typing import Literal, get_args

Stage = Literal["flare", "radio", "cme"]
STAGES: tuple[Stage, ...] = get_args(Stage)


def stages_up_to(last: Stage) -> tuple[Stage, ...]:
    return STAGES[: STAGES.index(last) + 1]
