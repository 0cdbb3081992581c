"""What a mask selects, without counting it: `a[mask] = f(b[mask], ...)` becomes `where(mask, f(b, ...), a)`.

That waits for nothing, fuses with what comes before and after it, and has a plan that does not depend on the count.
A selection is an array whose frame is a `Selected`. Elementwise work on it is done on all the elements. Any other
use counts the mask and gathers the results. For a large array it gathers the operands, and follows a recipe on those.
"""

import operator
import weakref
from collections import deque
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ..dtypes import DType, position_dtype
from ..engine import cells, facts, listing
from ..engine.cells import Cell, StandIn, window_of
from ..engine.equality import are_equal
from ..engine.evaluate import evaluate, lock
from ..engine.frames import Frame
from ..graph import BUFFER, Node
from ..layout import Shape
from ..ops import Op
from ..schedule import tuning
from ..wiring import walk
from . import nodes
from .compaction import true_positions
from .operands import read
from .positions import gather

_DEEPEST = 48  # for Python's stack
_RECENT = 8  # selections that may still be part of the statement being run


class _Recipe:
    """An array of the selected elements, which is made when it is first needed."""

    def __init__(self, function: Callable[..., Cell], operands: Sequence[Any]) -> None:
        self._function: Any = function
        self._operands: Any = operands
        self._result: Cell | None = None
        self.depth: int = 1 + max([each.depth for each in operands if type(each) is _Recipe], default=0)

    def follow(self) -> Cell:
        if self._result is None:
            operands = [each.follow() if type(each) is _Recipe else each for each in self._operands]
            self._result = self._function(*operands)
            self._function = self._operands = None  # or the nodes that they have would count as held
        return self._result


class Selected(StandIn):
    """`whole` is an array that nothing writes to. It has the mask's axes where the selection has its first."""

    def __init__(self, whole: Any, mask: Node, ndim: int, recipe: _Recipe | None) -> None:
        self.whole = whole
        self.mask = mask
        self.ndim = ndim
        self.recipe = recipe

    @property
    def dtype(self) -> DType:
        return self.whole._frame.dtype

    @property
    def device(self) -> Any:
        return self.whole._frame.device

    @property
    def count(self) -> int:
        """This waits for the device."""
        if listing.takes(self.mask):
            return listing.true_positions(self.mask)[1]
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
        if self.recipe:
            return cells.new_cell(read(self.recipe.follow()))
        whole = self.whole
        simple = self.ndim == 1 and whole._owner is None and whole._frame.element and listing.takes(self.mask)
        if simple and (result := listing.selected(whole, self.mask)) is not None:
            return cells.new_cell(cells.node_of(result))
        return cells.new_cell(gather(window_of(whole), (self.mask,)))


class _SelectedView(Selected):
    """A view of a selection that keeps its first axis whole."""

    def __init__(self, parent: Any, key: tuple[Any, ...], whole: Any) -> None:
        self._parent, self._key = parent, key
        self._parent_frame: Any = parent._frame
        frame = self._parent_frame
        recipe = frame.recipe and _Recipe(operator.getitem, (frame.recipe, key))
        super().__init__(whole, frame.mask, 1 + whole.ndim - frame.mask.ndim, recipe)

    def is_current(self) -> bool:
        """Once its parent has settled or changed, writes to that must show in this."""
        return self._parent_frame.is_current() and self._parent._frame is self._parent_frame

    def value(self) -> Cell:
        cells.settle(self._parent)
        return self._parent[self._key]


class _Unsettled:
    """Selections that are kept for long would pin the arrays that they come from."""

    arrays: deque[weakref.ref[Any]] = deque()  # noqa: RUF012
    nbytes = 0


def _as_array(frame: Selected) -> Any:
    array = cells.stand_in_cell(frame)
    whole = frame.whole._frame
    if (nbytes := whole.size * whole.stored.itemsize) >= tuning.SMALL_SOURCE_BYTES:
        _Unsettled.arrays.append(weakref.ref(array))
        _Unsettled.nbytes += nbytes
        if _Unsettled.nbytes > tuning.PINNED_BYTES // 2:
            _settle_the_oldest()
    return array


def _settle_the_oldest() -> None:
    with lock:
        references = _Unsettled.arrays
        arrays: list[Any] = [references.popleft()() for _ in range(len(references))]
        arrays = [array for array in arrays if array is not None and type(array._frame) is Selected]
        if sum([array._frame.whole.nbytes for array in arrays]) > tuning.PINNED_BYTES // 2:
            while len(arrays) > _RECENT:
                evaluate(read(arrays.pop(0)))
        references.extendleft(map(weakref.ref, reversed(arrays)))
        _Unsettled.nbytes = 0


def select(whole: Cell, mask: Node, gathered: Callable[[], Node] | None = None) -> Any:
    """The selection of `whole` by a mask of its first axes. For a large array, `gathered` gives its node."""
    recipe = None if gathered is None else _gathering(gathered)
    return _as_array(Selected(whole, mask, 1 + whole._frame.ndim - len(mask.spec.shape), recipe))


def _gathering(gathered: Callable[[], Node]) -> _Recipe:
    return _Recipe(lambda: _array_of(gathered()), ())


def _array_of(node: Node) -> Any:
    return cells.new_cell(cells.private(node), Cell._array_type)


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
        whole = selected.whole[(slice(None),) * (selected.mask.ndim - 1) + key]
    except IndexError:
        return None
    return cells.stand_in_cell(_SelectedView(array, key, whole)) if whole.size else None


def apply(function: Callable[..., Any], *operands: Any) -> Any:
    """An elementwise function of selections by one mask, and of what broadcasts over that. Else None."""
    first, wholes, rank = None, [], 0
    for operand in operands:
        if type(operand) is not Cell._array_type:
            if type(operand) not in nodes.SCALAR_TYPES:
                return None
        elif type(frame := operand._frame) is Frame:
            rank = max(rank, frame.ndim)
        elif (type(frame) is not Selected and not selection_in(operand)) or (
            first and (frame.ndim != first.ndim or not are_equal(frame.mask, first.mask))
        ):
            return None
        else:
            first, operand = first or frame, frame.whole
        wholes.append(operand)
    if first is None or rank >= first.ndim:
        return None
    recipe = first.recipe and _recipe_of(function, operands)
    if recipe and recipe.depth > _DEEPEST:
        return None
    try:
        whole = function(*wholes)
    except ValueError:  # it may be about elements that are left out, and it would name the wrong shapes
        return None
    return _as_array(Selected(whole, first.mask, first.ndim, recipe)) if whole._frame.size else None


def _recipe_of(function: Callable[..., Any], operands: tuple[Any, ...]) -> _Recipe | None:
    parts = list(operands)
    for at, operand in enumerate(operands):
        if selected := selection_in(operand):
            if not selected.recipe:
                return None
            parts[at] = selected.recipe
        elif isinstance(operand, Cell):
            parts[at] = _array_of(read(operand))
    return _Recipe(function, parts)


def update(array: Cell, result: Cell) -> bool:
    """Have a selection stand for the result of an in-place operator on it, if that needs no cast."""
    old: Any = array._frame
    new: Any = result._frame
    fits = type(old) is Selected and (new.whole.shape, new.dtype) == (old.whole.shape, old.dtype)
    if fits:
        array._frame = new
    return fits


def is_worth_computing_whole(selected: Selected) -> bool:
    """Of many elements, a mask may select too few for that. It is counted only if their work is costly."""
    whole, known = selected.whole, facts.true_positions.get(selected.mask)
    if whole.size <= tuning.UNMASKED_ELEMENTS:
        return True
    with lock:
        pending = [
            node for node in walk([read(whole)])[0] if node.form.kind is not BUFFER and isinstance(node.form.op, Op)
        ]
        cost = sum([node.form.op.cost for node in pending])
        del pending
    return (not known and cost <= tuning.UNMASKED_COST) or selected.mask.size <= tuning.UNMASKED_GROWTH * selected.count
