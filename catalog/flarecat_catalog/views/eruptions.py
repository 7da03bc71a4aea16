"""Views of CMEs and radio bursts."""

from flarecat_catalog.views.base import View

_ANSWERS = {
    "cme_known_at": (
        "has_cme",
        "cme_id",
        "cme_first_seen_time",
        "cme_speed_kms",
        "cme_width_deg",
        "cme_direction_deg",
    ),
    "type_ii_known_at": ("type_ii", "type_ii_time"),
    "type_iv_known_at": ("type_iv", "type_iv_time"),
}
_UNSELECTED = ", ".join(
    "".join(f"case when {known_at} is not null then {name} end as {name}, " for name in names)
    + known_at
    for known_at, names in _ANSWERS.items()
)

FLARE_ERUPTIONS = View(
    "flare_eruptions",
    "One flare's CME and bursts as studies and models see them: with the time when each answer "
    "could have been known, and without what only a selective list says.",
    f"select flare_id, {_UNSELECTED} from adopted_eruptions",
    like=("adopted_eruptions",),
)

VIEWS = (FLARE_ERUPTIONS,)
