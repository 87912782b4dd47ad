"""Numbers that write LLVM code as they are computed with: scalars, and sixteen float32 lanes at once.

LLVM splits `<16 x float>` into whatever registers the processor has. A vector or a pose is a NumPy array of such
numbers, so `a + b` and `a @ b` mean what they do elsewhere.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils

LANES = 16
ALL_LANES = (1 << LANES) - 1

BOOL, INT32, INT, FLOAT, DOUBLE = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.FloatType(), ir.DoubleType()
WIDE, MASK = ir.VectorType(FLOAT, LANES), ir.VectorType(BOOL, LANES)
_WIDENING = [BOOL, INT, FLOAT, DOUBLE, WIDE, MASK]
_SUFFIX = {FLOAT: "f32", DOUBLE: "f64", WIDE: f"v{LANES}f32"}


def convert(builder: Any, number: Any, kind: Any) -> Any:
    """A `Number` or a Python constant as an LLVM value of this type."""
    if not isinstance(number, Number):
        constant = int(number) if isinstance(kind, ir.IntType) else float(number)
        return ir.Constant(kind, [constant] * LANES if kind == WIDE else constant)
    value = number.value
    if value.type == kind:
        return value
    if kind == WIDE:
        first = builder.insert_element(WIDE(ir.Undefined), convert(builder, number, FLOAT), INT32(0))
        return builder.shuffle_vector(first, first, ir.VectorType(INT32, LANES)(None))
    if not isinstance(value.type, ir.IntType):
        if isinstance(kind, ir.IntType):
            return builder.fptosi(value, kind)
        return builder.fpext(value, kind) if kind == DOUBLE else builder.fptrunc(value, kind)
    if not isinstance(kind, ir.IntType):
        return builder.sitofp(value, kind)
    if kind.width < value.type.width:
        return builder.trunc(value, kind)
    return builder.zext(value, kind) if value.type == BOOL else builder.sext(value, kind)


def _alike(*numbers: Any) -> tuple[Any, list[Any]]:
    traced = [number for number in numbers if isinstance(number, Number)]
    kinds = [number.value.type for number in traced] + [FLOAT for number in numbers if isinstance(number, float)]
    builder = traced[0].builder
    return builder, [convert(builder, number, max(kinds, key=_WIDENING.index)) for number in numbers]


def _operator(real: str, whole: str, swapped: bool = False) -> Callable[[Any, Any], Any]:
    def apply(self: Any, other: Any) -> Any:
        if isinstance(other, np.ndarray):
            return NotImplemented
        builder, (a, b) = _alike(other, self) if swapped else _alike(self, other)
        if a.type in _SUFFIX:
            return Number(builder, getattr(builder, real)(a, b, flags=("contract",)))
        return Number(builder, getattr(builder, whole)(a, b))

    return apply


def _comparison(sign: str) -> Callable[[Any, Any], Any]:
    def apply(self: Any, other: Any) -> Any:
        builder, (a, b) = _alike(self, other)
        return Number(builder, (builder.fcmp_ordered if a.type in _SUFFIX else builder.icmp_signed)(sign, a, b))

    return apply


class Number:
    """Mixed operands widen: integer, float32, float64, lanes."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    __add__, __radd__ = _operator("fadd", "add"), _operator("fadd", "add", True)
    __sub__, __rsub__ = _operator("fsub", "sub"), _operator("fsub", "sub", True)
    __mul__, __rmul__ = _operator("fmul", "mul"), _operator("fmul", "mul", True)
    __truediv__, __rtruediv__ = _operator("fdiv", ""), _operator("fdiv", "", True)
    __and__, __or__, __xor__ = _operator("", "and_"), _operator("", "or_"), _operator("", "xor")
    __rshift__ = _operator("", "lshr")
    __lt__, __le__, __gt__, __ge__ = map(_comparison, ("<", "<=", ">", ">="))

    def __neg__(self) -> Any:
        return Number(self.builder, self.builder.fneg(self.value))

    def __invert__(self) -> Any:
        return Number(self.builder, self.builder.icmp_unsigned("==", self.value, self.value.type(None)))

    def __abs__(self) -> Any:
        return self.call("fabs")

    def __bool__(self) -> bool:
        raise TypeError("traced code cannot branch; use where()")

    def call(self, name: str, result: Any = None, flags: tuple[str, ...] = ()) -> Any:
        """Apply one of LLVM's intrinsics."""
        kind = self.value.type
        signature = ir.FunctionType(result or kind, [kind])
        function = cgutils.get_or_insert_function(self.builder.module, signature, f"llvm.{name}.{_SUFFIX[kind]}")
        return Number(self.builder, self.builder.call(function, [self.value], fastmath=flags))

    def to(self, kind: Any) -> Any:
        return Number(self.builder, convert(self.builder, self, kind))


def _elementwise(function: Callable[..., Any]) -> Callable[..., Any]:
    return np.frompyfunc(function, function.__code__.co_argcount, 1)


@_elementwise
def where(condition: Any, yes: Any, no: Any) -> Any:
    builder = condition.builder
    if condition.value.type == MASK:
        values = [convert(builder, number, WIDE) for number in (yes, no)]
    else:
        values = _alike(yes, no, condition)[1][:2]
    return Number(builder, builder.select(condition.value, *values))


@_elementwise
def minimum(a: Any, b: Any) -> Any:
    return where(a < b, a, b)


@_elementwise
def maximum(a: Any, b: Any) -> Any:
    return where(a > b, a, b)


@_elementwise
def precise(number: Any) -> Any:
    return number.to(DOUBLE)


@_elementwise
def in_lane(number: Any, lane: Any) -> Any:
    """One lane, as a float64."""
    return Number(number.builder, number.builder.extract_element(number.value, lane.value)).to(DOUBLE)


def clip(value: Any, low: Any, high: Any) -> Any:
    return minimum(maximum(value, low), high)


def sqrt(number: Any) -> Any:
    return number.call("sqrt")


def least(lanes: Any) -> Any:
    return lanes.call("vector.reduce.fmin", FLOAT, ("nnan", "nsz"))


def greatest(lanes: Any) -> Any:
    return lanes.call("vector.reduce.fmax", FLOAT, ("nnan", "nsz"))


def chosen(bits: Any) -> Any:
    """The lanes whose bits are set in an integer."""
    return Number(bits.builder, bits.builder.bitcast(bits.to(ir.IntType(LANES)).value, MASK))


def bits_of(mask: Any) -> Any:
    """An integer with a bit set for each lane that is true."""
    return Number(mask.builder, mask.builder.zext(mask.builder.bitcast(mask.value, ir.IntType(LANES)), INT))


def lane_numbers(like: Any) -> Any:
    """0 to 15."""
    return Number(like.builder, WIDE([float(lane) for lane in range(LANES)]))


def sine_and_cosine(angle: Any) -> tuple[Any, Any]:
    """For lanes, from series for the half angle, to within 5e-7."""
    if angle.value.type != WIDE:
        return angle.call("sin"), angle.call("cos")
    turns = (angle * (0.5 / np.pi)).call("rint")
    half = (angle - turns * 6.28125 - turns * (2 * np.pi - 6.28125)) * 0.5
    square = half * half
    sine = cosine = 0.0
    for power in range(12, 0, -2):
        term = (-1) ** (power // 2) / float(np.prod(range(1, power + 1)))
        cosine = (cosine + term) * square if power < 12 else term * square
        sine = (sine + term / (power + 1)) * square if power < 12 else term / (power + 1) * square
    sine, cosine = half + half * sine, 1.0 + cosine
    return 2.0 * sine * cosine, 1.0 - 2.0 * sine * sine
