"""The JSON Schema of project.yaml. Run this module to write it into the resources."""

import json
from typing import Any

from pydantic import TypeAdapter

from planner.formats.project.folders import RESOURCES, SCHEMA_FILE
from planner.formats.project.loading import ProjectFile


def schema_text() -> str:
    schema = _tidy(TypeAdapter(ProjectFile).json_schema())
    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "TASP Console project"}
    return json.dumps(header | schema, indent=1, allow_nan=False) + "\n"


def _tidy(schema: Any) -> Any:
    """Without titles, which only repeat the keys, and defaults that stand for "not given"."""
    if isinstance(schema, list):
        return [_tidy(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: _tidy(value)
        for key, value in schema.items()
        if key != "title" and not (key == "default" and (isinstance(value, dict) or value in _UNSET))
    }


_UNSET = (None, float("inf"), float("-inf"))

if __name__ == "__main__":
    (RESOURCES / SCHEMA_FILE).write_text(schema_text(), encoding="utf-8")
