"""What other viewers are given, judged by Foxglove's own definitions of its schemas."""

import importlib
import json
from dataclasses import replace

import jsonschema
import numpy as np
import pytest
from google.protobuf.json_format import MessageToDict, ParseDict

from planner.model.shapes import Box, Capsule, Cylinder, Geom, Mesh, Sphere
from tasp_app import load
from tasp_app.session.recording import foxglove

TRIANGLE = Mesh(np.eye(3), np.array([[0, 1, 2]]))
SHAPES = (Box((0.1, 0.2, 0.3)), Sphere(0.1), Cylinder(0.1, 0.2), Capsule(0.1, 0.2), TRIANGLE)


def with_protobuf_times(fields):
    """The one way in which the JSON and the protobuf forms of a schema differ."""
    for key, form in (("timestamp", "1970-01-01T00:00:{sec:02}.{nsec:09}Z"), ("lifetime", "{sec}.{nsec:09}s")):
        if key in fields:
            fields[key] = form.format(**fields[key])
    return fields


def outline(value):
    if isinstance(value, dict):
        return {key: outline(item) for key, item in value.items()}
    return list(map(outline, value)) if isinstance(value, list) else None


@pytest.mark.parametrize(
    ("topic", "write"),
    [(foxglove.TRANSFORMS, foxglove.transforms), (foxglove.SCENE, foxglove.scene), (foxglove.POSES, foxglove.poses)],
)
def test_a_message_has_exactly_the_fields_of_the_schema_that_it_names(topic, write):
    state = load("wipe").state
    sponge = replace(state.scene["sponge"], visuals=tuple(map(Geom, SHAPES)))
    text = json.dumps(write(replace(state, scene={**state.scene, "sponge": sponge}), 1_500_000_000))
    name, schema = foxglove.SCHEMAS[topic]
    jsonschema.validate(json.loads(text), schema)

    kind, ours = name.removeprefix("foxglove."), json.loads(text, object_hook=with_protobuf_times)
    parsed = ParseDict(ours, getattr(importlib.import_module(f"foxglove_schemas_protobuf.{kind}_pb2"), kind)())
    theirs = MessageToDict(parsed, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)
    assert parsed.DESCRIPTOR.full_name == name and outline(ours) == outline(theirs)
