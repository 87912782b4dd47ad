"""A binary heap of search entries, least key first."""

from planner.motion.kernels.tracing import Float, Int, Short, Struct, inner, traced


class Entry(Struct):
    key: Float
    cost: Float
    state: Short
    parent: Short


class Heap(Struct):
    entries: Entry
    count: Int
    capacity: Int


@traced
def _move(source: Entry, to: Entry) -> None:
    to.key, to.cost, to.state, to.parent = source.key, source.cost, source.state, source.parent


@inner
def push(heap: Heap, key: float, cost: float, state: int, parent: int) -> None:
    """A full heap drops the entry."""
    if heap.count == heap.capacity:
        return
    entries, at = heap.entries, heap.count
    heap.count += 1
    while at and entries[(at - 1) >> 1].key > key:
        _move(entries[(at - 1) >> 1], entries[at])
        at = (at - 1) >> 1
    entries[at].key, entries[at].cost, entries[at].state, entries[at].parent = key, cost, state, parent


@inner
def pop(heap: Heap) -> tuple[float, int, int]:
    """The cost, state and parent of the first entry."""
    entries, at = heap.entries, 0
    first = entries[0].cost * 1.0, entries[0].state, entries[0].parent
    heap.count -= 1
    last = entries[heap.count]
    while 2 * at + 1 < heap.count:
        child = 2 * at + 1
        child += child + 1 < heap.count and entries[child + 1].key < entries[child].key
        if entries[child].key >= last.key:
            break
        _move(entries[child], entries[at])
        at = child
    _move(last, entries[at])
    return first
