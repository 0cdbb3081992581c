"""What a mask selects, without counting it: `a[mask] = f(b[mask], ...)` becomes `where(mask, f(b, ...), a)`.

That waits for nothing, fuses with what comes before and after it, and has a plan that does not depend on the count.
A selection is an array whose frame is a `Selected`. Elementwise work on it is done on all the elements, and is also
kept as a recipe. Any other use counts the mask, and follows the recipe on the selected elements alone.
"""

import weakref
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ..dtypes import position_dtype
from ..engine import cells, facts
from ..engine.cells import Cell, StandIn
from ..engine.equality import are_equal
from ..engine.evaluate import evaluate, lock
from ..engine.frames import Frame
from ..graph import BUFFER, Node
from ..layout import Shape
from ..ops import Op
from ..schedule import tuning
from ..wiring import walk
from . import indexing, nodes
from .compaction import true_positions
from .operands import read

_DEEPEST = 48  # for Python's stack
_RECENT = 8  # selections that may still be part of the statement being run


class _Recipe:
    """A node of the selected elements, which is made when it is first needed."""

    def __init__(self, function: Callable[..., Node], operands: Sequence[Any]) -> None:
        self._function: Any = function
        self._operands: Any = operands
        self._node: Node | None = None
        self.depth: int = 1 + max([each.depth for each in operands if type(each) is _Recipe], default=0)

    def follow(self) -> Node:
        if self._node is None:
            self._node = self._function(*[each.follow() if type(each) is _Recipe else each for each in self._operands])
            self._function = self._operands = None  # or the nodes that they have would count as held
        return self._node


class Selected(StandIn):
    """`whole` has the mask's axes where the selection has its first."""

    def __init__(self, whole: Node, mask: Node, recipe: _Recipe) -> None:
        self.whole = whole
        self.mask = mask
        self.recipe = recipe
        self.dtype, self.device = whole.spec.dtype, whole.spec.device
        self.ndim = 1 + len(whole.spec.shape) - len(mask.spec.shape)

    @property
    def count(self) -> int:
        """This waits for the device."""
        return true_positions(self.mask, position_dtype(self.whole.size)).size

    @cached_property
    def shape(self) -> Shape:
        return self.count, *self.whole.shape[self.mask.ndim :]

    @property
    def size(self) -> int:
        return self.whole.size // self.mask.size * self.shape[0]

    def is_current(self) -> bool:
        return True

    def value(self) -> Cell:
        return cells.new_cell(self.recipe.follow())


class _SelectedView(Selected):
    """A view of a selection that keeps its first axis whole."""

    def __init__(self, parent: Cell, key: tuple[Any, ...], whole: Node) -> None:
        self._parent, self._key = parent, key
        self._parent_frame: Any = parent._frame
        super().__init__(whole, self._parent_frame.mask, _Recipe(_indexed, (self._parent_frame.recipe, key)))

    def is_current(self) -> bool:
        """Once its parent has settled or changed, writes to that must show in this."""
        return self._parent._frame is self._parent_frame and self._parent_frame.is_current()

    def value(self) -> Cell:
        window = cells.window_of(self._parent)
        return cells.new_view(window.with_layout(indexing.basic(window.layout, self._key)))  # type: ignore[arg-type]


def _indexed(node: Node, key: tuple[Any, ...]) -> Node:
    return nodes.relaid(node, indexing.basic, key)  # type: ignore[arg-type]


class _Unsettled:
    """Selections that are kept for long would pin the arrays that they come from."""

    arrays: deque[weakref.ref[Any]] = deque()  # noqa: RUF012
    nbytes = 0


def _as_array(frame: Selected) -> Any:
    array = cells.stand_in_cell(frame)
    if (nbytes := frame.whole.spec.nbytes) >= tuning.SMALL_SOURCE_BYTES:
        _Unsettled.arrays.append(weakref.ref(array))
        _Unsettled.nbytes += nbytes
        if _Unsettled.nbytes > tuning.PINNED_BYTES // 2:
            _settle_the_oldest()
    return array


def _settle_the_oldest() -> None:
    with lock:
        _Unsettled.nbytes = 0
        while len(_Unsettled.arrays) > _RECENT:
            if (array := _Unsettled.arrays.popleft()()) is not None and type(array._frame) is Selected:
                evaluate(read(array))


def select(whole: Node, mask: Node, gather: Callable[[], Node]) -> Any:
    """The selection of `whole` by a mask of its first axes, which `gather` gives the node of."""
    return _as_array(Selected(whole, mask, _Recipe(gather, ())))


def selection_in(value: Any) -> Selected | None:
    frame: Any = value._frame if isinstance(value, Cell) else None
    return frame if isinstance(frame, Selected) and frame.is_current() else None


def view(array: Cell, key: tuple[Any, ...]) -> Any:
    """`array[key]` if that can stay a selection, and else None."""
    selected = selection_in(array)
    if not selected or len(key) < 2 or type(key[0]) is not slice or key[0] != slice(None):
        return None
    if not all(item is None or type(item) in (int, slice) for item in key):
        return None
    try:
        whole = _indexed(selected.whole, (slice(None),) * (selected.mask.ndim - 1) + key)
    except IndexError:
        return None
    return cells.stand_in_cell(_SelectedView(array, key, whole)) if whole.size else None


def apply(function: Callable[..., Node], *operands: Any) -> Any:
    """An elementwise function of selections by one mask, and of what broadcasts over that. Else None."""
    selections = [each._frame for each in operands if isinstance(each, Cell) and type(each._frame) is not Frame]
    if not selections or not all(isinstance(each, Selected) and each.is_current() for each in selections):
        return None
    first: Any = selections[0]
    wholes, parts = [], []
    for operand in operands:
        if selected := selection_in(operand):
            if selected.ndim != first.ndim or not are_equal(selected.mask, first.mask):
                return None
            wholes.append(selected.whole)
            parts.append(selected.recipe)
            continue
        if isinstance(operand, Cell) and operand._frame.ndim < first.ndim:
            operand = cells.private(read(operand))
        elif type(operand) not in nodes.SCALAR_TYPES:
            return None
        wholes.append(operand)
        parts.append(operand)
    recipe = _Recipe(function, parts)
    try:
        return None if recipe.depth > _DEEPEST else _as_array(Selected(function(*wholes), first.mask, recipe))
    except ValueError:  # it may be about elements that are left out, and it would name the wrong shapes
        return None


def update(array: Cell, result: Cell) -> bool:
    """Have a selection stand for the result of an in-place operator on it, if that needs no cast."""
    old: Any = array._frame
    new: Any = result._frame
    fits = type(old) is Selected and new.whole.spec is old.whole.spec
    if fits:
        array._frame = new
    return fits


def is_worth_computing_whole(selected: Selected) -> bool:
    """Of many elements, a mask may select too few for that. It is counted only if their work is costly."""
    whole, known = selected.whole, facts.true_positions.get(selected.mask)
    if whole.size <= tuning.UNMASKED_ELEMENTS:
        return True
    with lock:
        pending = [node for node in walk([whole])[0] if node.form.kind is not BUFFER and isinstance(node.form.op, Op)]
        cost = sum([node.form.op.cost for node in pending])
        del pending
    return (not known and cost <= tuning.UNMASKED_COST) or selected.mask.size <= tuning.UNMASKED_GROWTH * selected.count
