"""A study's row in `studies`, with the command that repeats it."""

import json
import re
import shlex
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from flarecat_analysis.features.registry import FEATURE_SETS
from flarecat_analysis.methods.naming import USERS_OWN, Method
from flarecat_analysis.methods.registry import GROUPS
from flarecat_analysis.study.given_tables import A_FRAME
from flarecat_analysis.study.preparation import Prepared
from flarecat_analysis.study.specification import (
    Specification,
    as_text,
    option_of,
    package_versions,
)
from flarecat_catalog.period import utc_now
from flarecat_catalog.targets import SPE


def study_record(prepared: Prepared, splits: int) -> dict[str, Any]:
    spec, rows = prepared.selection.specification, prepared.selection.rows
    set_names = {each.columns: name for name, each in FEATURE_SETS.items()}
    has_one_set_of_ours = not (spec.of_users_rows or spec.feature_sets)
    methods = {method.name: _described(method) for method in prepared.methods}
    options = asdict(spec) | {"feature_columns": list(rows.features), "methods": methods}
    return {
        "created_at": utc_now(),
        "command": _command(spec, prepared.methods),
        "specification": json.dumps(options),
        "split_kind": spec.split,
        "splits": splits,
        "target": None if spec.of_users_rows else spec.target or SPE.name,
        "feature_set": set_names.get(tuple(rows.features)) if has_one_set_of_ours else None,
        "seed": spec.seed,
        "row_count": len(rows.facts),
        "positives": rows.label.sum(),
        "row_fingerprint": rows.fingerprint(),
        "package_versions": package_versions(),
        **prepared.info._asdict(),
        "papers_rows": prepared.selection.papers_rows,
        "timeless_table": prepared.selection.timeless_table,
    }


def _described(method: Method) -> dict[str, Any]:
    parameters = {name: repr(value) for name, value in method.estimator.get_params().items()}
    return {"definition": method.definition, "parameters": parameters}


def _command(spec: Specification, methods: Sequence[Method]) -> str:
    """The shell command that repeats the study, or the Python call if only that can."""
    if spec.again is not None:
        return f"flarecat study --again {_shell_word(spec.package or str(spec.again))}"
    if _needs_python(spec, methods):
        pairs = ", ".join(f"{method.name!r}: {_as_python(method)}" for method in methods)
        options = ", ".join(
            f"{name}={name if value == A_FRAME else repr(value)}"
            for name, value in spec.given().items()
        )
        return f"flarecat.study(methods={{{pairs}}}, {options})"
    words = ["flarecat", "study", "--methods", _shortened([method.name for method in methods])]
    for name, value in spec.given().items():
        words += _as_words(name, value)
    return " ".join(map(_shell_word, words))


def _needs_python(spec: Specification, methods: Sequence[Method]) -> bool:
    """Whether it has a DataFrame, a name of the user's own, or a name with a comma."""
    sets = spec.feature_sets or {}
    lists = [each for each in (spec.features, *sets.values()) if isinstance(each, list)]
    words = [word for each in [*lists, [method.name for method in methods]] for word in each]
    return (
        A_FRAME in (spec.rows, spec.test, spec.extra)
        or any("," in word for word in words)
        or any(method.name != method.definition for method in methods)
        or any(name != as_text(features) for name, features in sets.items())
    )


def _as_python(method: Method) -> str:
    return method.definition if method.learner is USERS_OWN else repr(method.definition)


def _shortened(methods: list[str]) -> str:
    """The methods as `--methods` takes them, with a group's name for those that open the list."""
    for group, members in GROUPS.items():
        if tuple(methods[: len(members)]) == members:
            return ",".join([group, *methods[len(members) :]])
    return ",".join(methods)


def _as_words(name: str, value: Any) -> list[str]:
    if value is True:
        return [option_of(name)]
    if name in ("feature_sets", "labels") and not isinstance(value, str):
        return [word for each in value for word in (option_of(name), each)]
    return [option_of(name), as_text(value) if name == "features" else str(value)]


def _shell_word(word: str) -> str:
    """SQL is full of single quotes, and reads better in double ones where those are safe."""
    if "'" in word and not re.search(r'["$`\\!]', word):
        return f'"{word}"'
    return shlex.quote(word)
