"""Teaches Numba two things: `@traced` functions, and pointers to `Struct`s.

A traced function is run once at compile time, on `Number`s, and leaves its instructions in the caller. So it costs
no call, and almost no time to compile. Numba sees its vectors as tuples, and its lane masks as 16-bit integers.

A `Struct` is a pointer: `node.centre` reads a field, `node[2]` and `node + 2` step along a table, and
`Node(array)` views memory that Python owns and must keep alive. Nothing is bounds-checked or reference-counted.
"""

import operator
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Self, TypeVar, get_args

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin, lower_getattr_generic, lower_setattr_generic
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr, infer_global, signature
from numba.extending import models, register_model

from planner.compiled import kernel
from planner.motion.kernels.lanes import BOOL, DOUBLE, FLOAT, INT, INT32, LANES, MASK, WIDE, Number, bits_of, convert

BYTE = ir.IntType(8)
ADDRESS = BYTE.as_pointer()
Function = TypeVar("Function", bound=Callable[..., Any])

entry = kernel(_nrt=False, no_cfunc_wrapper=True)
"""A kernel that Python calls."""


def inner(function: Callable[..., Any], inline: bool = False) -> Any:
    """A kernel that only kernels call; it is cached as part of them."""
    options = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True, "cache": False, "forceinline": inline}
    compiled = kernel(_nrt=False, **options)(function)
    resolve = compiled.get_call_template  # left alone, it would compile again for each constant argument
    compiled.get_call_template = lambda kinds, keywords: resolve(tuple(map(types.unliteral, kinds)), keywords)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    return inner(function, inline=True)


Byte = Annotated[Any, BYTE, ()]
Short = Annotated[Any, INT32, ()]
Int = Annotated[Any, INT, ()]
Float = Annotated[Any, FLOAT, ()]
Float3 = Annotated[Any, FLOAT, (3,)]
FloatAxes = Annotated[Any, FLOAT, (3, 3)]
FloatPose = Annotated[Any, FLOAT, (4, 3)]
Double = Annotated[Any, DOUBLE, ()]
DoublePose = Annotated[Any, DOUBLE, (4, 3)]
Wide = Annotated[Any, WIDE, ()]
Wide3 = Annotated[Any, WIDE, (3,)]
WidePose = Annotated[Any, WIDE, (4, 3)]

_STORED = {BYTE: "i1", INT32: "i4", INT: "i8", FLOAT: "f4", DOUBLE: "f8", WIDE: f"({LANES},)f4"}


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("lanes")


class PointerType(types.Type):
    def __init__(self, struct: type["Struct"]) -> None:
        self.struct = struct
        super().__init__(f"{struct.__name__}*")


register_model(LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, WIDE))
register_model(PointerType)(lambda manager, kind: models.PrimitiveModel(manager, kind, ADDRESS))
_NUMBA = {BOOL: types.boolean, INT: types.int64, FLOAT: types.float32, DOUBLE: types.float64, WIDE: LanesType()}


def _enter(builder: Any, kind: Any, value: Any) -> Any:
    """Numba's value as traced code sees it. An array is its address."""
    if isinstance(kind, PointerType):
        return kind.struct(Number(builder, value))
    if isinstance(kind, types.Array):
        return Number(builder, cgutils.create_struct_proxy(kind)(cpu_target.target_context, builder, value).data)
    if isinstance(kind, types.BaseTuple):
        parts: Any = kind
        return np.array([_enter(builder, part, builder.extract_value(value, i)) for i, part in enumerate(parts)])
    return Number(builder, value).to(INT) if isinstance(kind, types.Integer) else Number(builder, value)


def _leave(builder: Any, result: Any) -> tuple[Any, Any]:
    """A traced result as Numba's type and value."""
    context = cpu_target.target_context
    if result is None:
        return types.none, context.get_dummy_value()
    if isinstance(result, Struct):
        return PointerType(type(result)), result.address
    if isinstance(result, tuple | np.ndarray):
        kinds, values = zip(*(_leave(builder, part) for part in result), strict=True)
        kind = types.BaseTuple.from_types(kinds)
        return kind, context.make_tuple(builder, kind, values)
    if not isinstance(result, Number):
        return types.float64, DOUBLE(float(result))
    if result.value.type == MASK:
        return types.int64, bits_of(result).value
    return _NUMBA[result.value.type], result.value


def _run(function: Callable[..., Any], builder: Any, kinds: Any, values: Any) -> tuple[Any, Any]:
    return _leave(builder, function(*(_enter(builder, *argument) for argument in zip(kinds, values, strict=True))))


def _result_type(function: Callable[..., Any], kinds: Any) -> Any:
    """Found by tracing into a function that is thrown away."""
    if (function, kinds) not in _result_types:
        arguments = [cpu_target.target_context.get_value_type(kind) for kind in kinds]
        scratch = ir.Function(ir.Module(), ir.FunctionType(ir.VoidType(), arguments), "scratch")
        _result_types[function, kinds] = _run(
            function, ir.IRBuilder(scratch.append_basic_block()), kinds, scratch.args
        )[0]
    return _result_types[function, kinds]


_result_types: dict[Any, Any] = {}


def _teach(name: Any, function: Callable[..., Any], *patterns: Any) -> None:
    """Let compiled code call `name`, with any arguments or with those that match the patterns."""

    class Typing(AbstractTemplate):
        key = name

        def generic(self, arguments: Any, keywords: Any) -> Any:
            kinds = tuple(map(types.unliteral, arguments))
            return signature(_result_type(function, kinds), *kinds) if all(map(isinstance, kinds, patterns)) else None

    infer_global(name, types.Function(Typing))
    lower_builtin(name, *patterns or [types.VarArg(types.Any)])(
        lambda context, builder, called, values: _run(function, builder, called.args, values)[1]
    )


def traced(function: Function) -> Function:
    """Let kernels call this function of `Number`s and `Struct`s, which must not branch on them."""
    _teach(function, function)
    return function


class Struct:
    """Subclasses list their fields as annotations. One whose only field is `item` is a table of plain values."""

    dtype: ClassVar[np.dtype[Any]]
    """The same layout, for Python to fill or read."""
    builder: Any
    address: Any

    def __init_subclass__(cls) -> None:
        names, formats, offsets, end, widest = [], [], [], 0, 1
        for name, hint in cls.__annotations__.items():
            kind, shape = get_args(hint)[1:] or (INT, ())
            size = np.dtype(_STORED[kind]).itemsize
            names.append(name)
            formats.append(np.dtype((_STORED[kind], shape)))
            offsets.append(-(-end // size) * size)
            end, widest = offsets[-1] + formats[-1].itemsize, max(widest, size)
            setattr(cls, name, _field(hint, offsets[-1], size))
        cls.dtype = np.dtype(
            {"names": names, "formats": formats, "offsets": offsets, "itemsize": -(-end // widest) * widest}
        )
        _teach(cls, cls)

    def __init__(self, memory: Any) -> None:
        """View an array, an address, or what another pointer points at."""
        self.builder = memory.builder
        value = memory.address if isinstance(memory, Struct) else memory.value
        self.address = (self.builder.inttoptr if value.type == INT else self.builder.bitcast)(value, ADDRESS)

    def __add__(self, count: Any) -> Self:
        step = convert(self.builder, count * self.dtype.itemsize, INT)
        return type(self)(Number(self.builder, self.builder.gep(self.address, [step], inbounds=True)))

    def __getitem__(self, index: Any) -> Any:
        return getattr(self + index, "item", self + index)

    def __setitem__(self, index: Any, value: Any) -> None:
        (self + index).item = value


def _field(hint: Any, offset: int, size: int) -> property:
    kind, shape = get_args(hint)[1:] or (ADDRESS, ())

    def places(self: Struct) -> list[Any]:
        steps = [INT(offset + i * size) for i in range(int(np.prod(shape)))]
        return [self.builder.bitcast(self.builder.gep(self.address, [i], True), kind.as_pointer()) for i in steps]

    def read(self: Struct) -> Any:
        numbers = [Number(self.builder, self.builder.load(place)) for place in places(self)]
        if kind == ADDRESS:
            return hint(numbers[0])
        return numbers[0].to(INT) if kind in (BYTE, INT32) else np.array(numbers).reshape(shape)[()]

    def write(self: Struct, value: Any) -> None:
        if kind == ADDRESS:
            self.builder.store(value.address, places(self)[0])
            return
        for number, place in zip(np.broadcast_to(np.asarray(value, object), shape).flat, places(self), strict=True):
            self.builder.store(convert(self.builder, number, kind), place)

    return property(read, write)


@infer_getattr
class _Fields(AttributeTemplate):
    key = PointerType

    def generic_resolve(self, pointer: PointerType, name: str) -> Any:  # type: ignore[override]
        return _result_type(getattr(pointer.struct, name).fget, (pointer,))


@lower_getattr_generic(PointerType)
def _read(context: Any, builder: Any, pointer: PointerType, value: Any, name: str) -> Any:
    return _run(getattr(pointer.struct, name).fget, builder, [pointer], [value])[1]


@lower_setattr_generic(PointerType)
def _write(context: Any, builder: Any, called: Any, values: Any, name: str) -> None:
    _run(getattr(called.args[0].struct, name).fset, builder, called.args, values)


_teach(operator.add, Struct.__add__, PointerType, types.Integer)
_teach(operator.getitem, Struct.__getitem__, PointerType, types.Integer)
_teach(operator.setitem, Struct.__setitem__, PointerType, types.Integer, types.Type)


class Bytes(Struct):
    item: Byte


class Ints(Struct):
    item: Int


class Floats(Struct):
    item: Float


class Doubles(Struct):
    item: Double


class Wides(Struct):
    item: Wide


@traced
def address_of(pointer: Struct) -> Any:
    return Number(pointer.builder, pointer.builder.ptrtoint(pointer.address, INT))


@traced
def after(table: Struct, count: Any) -> Any:
    """The first address, aligned for lanes, beyond `count` rows of a table."""
    return (address_of(table + count) + 63) & -64


@traced
def lowest_bit(bits: Any) -> Any:
    return Number(bits.builder, bits.builder.cttz(bits.value, BOOL(1)))


@traced
def count_bits(bits: Any) -> Any:
    return Number(bits.builder, bits.builder.ctpop(bits.value))
