"""What the sections of a YAML file are built from: a pydantic base class, and types for its fields."""

import math
import re
from typing import Annotated, Any, ClassVar, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    ValidationInfo,
    model_validator,
)

from planner.formats import limits
from planner.formats.document import Keyed, plain
from planner.formats.report import choices, likely_meant, quoted
from planner.model.pose import Pose, from_quat_xyzw, pose
from planner.model.words import folded

MOST_RADIANS = 7.0
"""A full turn, and a little. A larger angle was meant in degrees."""


class Section(BaseModel):
    """An unknown key is reported as it is met, so use no union of sections: use `OneOf`.

    A validator's `ValueError` becomes a message at the section's line. A key with no value takes its default.
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True, defer_build=True
    )
    words: ClassVar[dict[str, dict[str, Any]]] = {}
    """Single words that may stand for the whole section, and what each means."""
    shorthand: ClassVar[str] = ""
    """The key whose value may stand for the whole section."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any, info: ValidationInfo) -> Any:
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        if isinstance(data, str) and cls.words:
            if data not in cls.words:
                others = "".join(f", {{{key}: ...}}" for key in keys if key not in cls.words)
                raise ValueError(f"{quoted(data)} is unknown; {choices(data, cls.words, 'words')}{others}")
            return cls.words[data]
        if isinstance(data, str) and cls.shorthand:
            return {cls.shorthand: data}
        if not isinstance(data, Keyed) or info.context is None:
            return data
        known = {key: value for key, value in data.items() if key in keys}
        for key in [key for key in data if key not in keys]:
            info.context.unknown_key(data.lines[key], key, keys)
            # Reading on with the likely key spares the user the errors that would follow from this one.
            if meant := likely_meant(key, keys):
                known.setdefault(meant, data[key])
        if "colour" in known and known["colour"] is None:
            raise ValueError('colour is empty: # starts a comment, so write it in quotes, as "#c0392b"')
        return {key: value for key, value in known.items() if value is not None}

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: Any, handler: GetJsonSchemaHandler) -> dict[str, Any]:
        schema = handler(core_schema)
        if (cls.words or cls.shorthand) and "anyOf" not in (body := handler.resolve_ref_schema(schema)):
            mapping = dict(body)
            body.clear()
            body["anyOf"] = [{"enum": list(cls.words)} if cls.words else mapping["properties"][cls.shorthand], mapping]
        return schema


class OneOf(Section):
    """Exactly one of the keys is given."""

    @model_validator(mode="after")
    def _one(self) -> Self:
        if len(self.model_fields_set) != 1:
            raise ValueError(f"give exactly one of {', '.join(type(self).model_fields)}")
        return self


class Nothing(Section):
    """A choice that has no settings."""


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\s/();?]+", text):
        raise ValueError(f"{quoted(text)} cannot be a name: leave out spaces and / ( ) ; ?")
    return folded(text)


def _rising(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"a range is [lowest, highest], so write [{pair[1]:g}, {pair[0]:g}]")
    return pair


def _twice(data: Any) -> Any:
    return [data, data] if isinstance(data, str | int | float) else data


def _unit(vector: tuple[float, ...]) -> tuple[float, ...]:
    if (length := math.hypot(*vector)) < 1e-9:
        raise ValueError("a direction cannot be all zeros")
    return tuple(value / length for value in vector)


def _quaternion(values: tuple[float, ...]) -> tuple[float, ...]:
    if abs(math.hypot(*values) - 1) > 0.02:
        raise ValueError(f"a quaternion has length 1, and this one has {math.hypot(*values):.3g}")
    return values


def _colour(data: Any) -> Any:
    if isinstance(data, str):
        if not re.fullmatch(r"#([0-9a-fA-F]{2}){3,4}", data):
            raise ValueError(f'{quoted(data)} is no colour; write "#rrggbb", or 3 or 4 numbers from 0 to 1')
        data = [byte / 255 for byte in bytes.fromhex(data[1:])]
    return [*data, 1.0] if isinstance(data, list) and len(data) == 3 else data


def _three_angles(data: Any) -> Any:
    if isinstance(data, list) and len(data) == 4:
        raise ValueError("this takes three angles; for a quaternion, say its order with quat_xyzw or quat_wxyz")
    return data


def _radians(given: tuple[float, ...]) -> tuple[float, ...]:
    if abs(largest := max(given, key=abs)) > MOST_RADIANS:
        raise ValueError(f"{largest:g} is more than a full turn; angles are in radians")
    return given


def _text(text: str) -> str:
    if not text or not text.isprintable():
        raise ValueError(f"expected one line of text, not {quoted(text)}")
    return text


Number = Annotated[float, Field(ge=-limits.MAGNITUDE, le=limits.MAGNITUDE)]
Positive = Annotated[float, Field(gt=0, le=limits.MAGNITUDE)]
NotNegative = Annotated[float, Field(ge=0, le=limits.MAGNITUDE)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Triple = tuple[Number, Number, Number]
Direction = Annotated[Triple, AfterValidator(_unit)]
Range = Annotated[tuple[Number, Number], AfterValidator(_rising)]
Span = Annotated[Range, BeforeValidator(_twice, json_schema_input_type=float | tuple[float, float])]
"""A range, or one number."""
AngleSpan = Annotated[Span, AfterValidator(_radians)]
Quaternion = Annotated[tuple[Number, Number, Number, Number], AfterValidator(_quaternion)]
Text = Annotated[str, AfterValidator(_text)]
Name = Annotated[str, AfterValidator(_name)]
"""Of an object, an arm, a frame or a predicate: read in lower case, as PDDL is."""
Rgba = Annotated[
    tuple[Fraction, Fraction, Fraction, Fraction], BeforeValidator(_colour, json_schema_input_type=str | list[float])
]
Data = Annotated[dict[str, Any], AfterValidator(plain)]
"""Settings that are handed on as they are."""


class Posed(Section):
    """A section with a pose."""

    xyz: Triple = (0.0, 0.0, 0.0)
    """Metres."""
    rpy: Annotated[Triple, BeforeValidator(_three_angles), AfterValidator(_radians)] | None = None
    """Radians about the fixed x, y and z axes, in that order."""
    quat_xyzw: Quaternion | None = None
    quat_wxyz: Quaternion | None = None

    @model_validator(mode="after")
    def _one_rotation(self) -> Self:
        if sum(turn is not None for turn in (self.rpy, self.quat_xyzw, self.quat_wxyz)) > 1:
            raise ValueError("give only one of rpy, quat_xyzw and quat_wxyz")
        return self

    @property
    def pose(self) -> Pose:
        if self.quat_wxyz:
            return from_quat_xyzw(self.xyz, (*self.quat_wxyz[1:], self.quat_wxyz[0]))
        return from_quat_xyzw(self.xyz, self.quat_xyzw) if self.quat_xyzw else pose(self.xyz, self.rpy or (0, 0, 0))
