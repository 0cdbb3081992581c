"""Separates a loop tree into its signature and the sizes, strides and offsets that a launch passes."""

import math
from contextlib import suppress
from dataclasses import replace

from .. import dtypes, layout
from ..graph import Kind
from ..ops import Op
from ..target import Target
from . import geometry, ir, lanes, tuning
from .fusion import TooLarge
from .loops import Axis, Index, Scope, Term
from .packing import pack_operands
from .skeleton import Skeleton
from .steps import DESTINATION, Launch

# Leaves room for a loop variable to step past its extent.
_INT32_REACH = 2**31 - 2**20
_NAMED_OPS = 4
_INPUTS = (Kind.BUFFER, Kind.CALL)
_ROUTINE_ARGUMENT_BYTES = 384  # left for a routine's own operands and fields


def emit(graph: Skeleton, grid: Scope, target: Target, destination_size: int = 0) -> list[Launch]:
    """The launches of a fused loop tree. `destination_size` is that of the buffer being written to, if any."""
    nbytes, reach = _footprint(graph, grid)
    arrangement = lanes.arrange(grid, target)
    copies = [launch for copy in pack_operands(graph, arrangement) for launch in emit(graph, copy, target)]
    seconds = arrangement.cost * tuning.CPU_SECONDS_PER_COST + nbytes * tuning.CPU_SECONDS_PER_BYTE
    groups, fields = geometry.distribute(grid, arrangement, seconds, target)
    if not target.gpu_shape:
        fields["stream"] = nbytes > target.cache_bytes * tuning.STREAMING_CACHE_SHARE
    narrow = target.gpu_shape and max(reach, destination_size, *(scope.size for scope in grid.walk())) < _INT32_REACH
    launch = _launch(graph, grid, arrangement, target, dtypes.INT32 if narrow else dtypes.INT64, fields)
    launch.groups, launch.nbytes = groups, nbytes
    launch.seconds = math.inf if _has_unknown_cost(grid) else seconds
    return [*copies, launch]


def _has_unknown_cost(grid: Scope) -> bool:
    return any(isinstance(term.op, Op) and term.op.needs_workers for scope in grid.walk() for term in scope.terms)


def emit_epilogue(graph: Skeleton, grid: Scope, call: int, target: Target) -> Launch | None:
    """The loop tree as the last part of a routine's kernel, which passes it the elements of `call` by row and column.

    None unless the tree is a plain map that reads each of those elements once, in place.
    """
    reads = [term for term in grid.terms if term.node == call]
    spec = graph.spec(call)
    if grid.children or len(reads) != 1 or reads[0].kind is not Kind.BUFFER or grid.size != spec.size:
        return None
    (product,) = reads
    extents = tuple(axis.extent for axis in grid.axes)
    if product.index != Index(tuple(grid.axes), layout.contiguous(extents).strides, 0):
        return None
    nbytes = _footprint(graph, grid)[0] - spec.nbytes
    product.kind, product.node, product.index = Kind.CALL, None, None
    rows, columns = list(grid.axes), Scope(terms=grid.terms, outputs=grid.outputs)
    while columns.size < spec.shape[-1]:
        columns.axes.insert(0, rows.pop())
    lanes.collapse(columns)
    if columns.size != spec.shape[-1] or len(columns.axes) > 1:
        return None
    grid.axes = rows
    lanes.collapse(grid)
    grid.axes += columns.axes
    with suppress(TooLarge):
        target = replace(target, argument_bytes=target.argument_bytes - _ROUTINE_ARGUMENT_BYTES)
        launch = _launch(graph, grid, lanes.Arrangement(0, (grid.axes[-1],)), target, dtypes.INT64, {})
        return replace(launch, nbytes=nbytes)
    return None


def _launch(
    graph: Skeleton,
    grid: Scope,
    arrangement: lanes.Arrangement,
    target: Target,
    index_dtype: dtypes.DType,
    grid_fields: dict[str, int],
) -> Launch:
    emitter = _Emitter(graph, arrangement, target)
    loop = emitter.loop(grid, None)
    scalars = sorted(emitter.scalars.items(), key=lambda scalar: -dtypes.working(scalar[1][1]).itemsize)
    fields = emitter.offsets | emitter.fields | grid_fields
    kernel = ir.Kernel(
        name=_name(grid),
        gpu_shape=target.gpu_shape,
        group_size=target.group_size,
        lanes=arrangement.lanes,
        resident=arrangement.resident,
        sweep_vectors=tuning.SWEEP_VECTORS * arrangement.swept,
        tiled=arrangement.tiled and not target.gpu_shape,
        nvidia=target.nvidia,
        index_dtype=index_dtype,
        buffers=tuple(emitter.buffers.values()),
        scalars=tuple(scalar for _, scalar in scalars),
        fields=tuple(fields),
        grid=loop,
    )
    launch = Launch(
        name=kernel.name,
        signature=kernel,
        buffers=list(emitter.buffers),
        fields=fields,
        group_size=target.group_size,
        late=emitter.late,
        scalars=[node for node, _ in scalars],
        scalar_bytes=sum(dtypes.working(dtype).itemsize for _, dtype in kernel.scalars),
        index_dtype=index_dtype,
    )
    if launch.argument_bytes > target.argument_bytes:
        raise TooLarge
    return launch


def _footprint(graph: Skeleton, grid: Scope) -> tuple[int, int]:
    """The bytes of memory that the kernel touches, and the largest position that it computes."""
    touched: dict[int, int] = {}
    reach = 0
    for scope in grid.walk():
        for output in scope.outputs:
            size = math.prod(axis.extent for axis in output.index.axes)
            touched[output.node] = size * output.term.dtype.itemsize
            reach = max(reach, size)
        for term in scope.terms:
            if term.kind is Kind.IOTA and term.index:
                reach = max(reach, layout.span(term.index.layout())[1])
            elif term.kind in (Kind.BUFFER, Kind.GATHER) and term.node is not None:
                spec = graph.spec(term.node)
                read = math.prod(axis.extent for axis in term.axes) * spec.dtype.itemsize
                touched[term.node] = min(spec.nbytes, touched.get(term.node, 0) + read)
                reach = max(reach, spec.size)
    return sum(touched.values()), reach


def _name(grid: Scope) -> str:
    """After the ops that say most about the kernel."""
    scopes = list(grid.walk())
    terms = [term for scope in scopes for term in scope.reductions] + [term for scope in scopes for term in scope.terms]
    telling = [term for term in terms if term.op or term.kind is Kind.GATHER]
    labels = [term.op.name if term.op else term.kind.value for term in telling or terms if term.kind not in _INPUTS]
    names = list(dict.fromkeys(labels)) or ["copy"]
    return "_".join(["ha", *names[:_NAMED_OPS], *(["etc"] if len(names) > _NAMED_OPS else [])])


class _Emitter:
    """Names everything in the order of use, so that equal structures get equal signatures."""

    def __init__(self, graph: Skeleton, arrangement: lanes.Arrangement, target: Target) -> None:
        self.target = target
        self.graph = graph
        self.lane_axes = arrangement.lane_axes
        self.resident = arrangement.resident
        self.computed: dict[object, str] = {}
        self.variables: dict[Axis, str] = {}
        self.names: dict[Term, str] = {}
        self.buffers: dict[int, ir.Buffer] = {}
        self.scalars: dict[int, tuple[str, dtypes.DType]] = {}
        self.offsets: dict[str, int] = {}
        self.fields: dict[str, int] = {}
        self.late: dict[str, int] = {}

    def loop(self, scope: Scope, lane_axis: Axis | None) -> ir.Loop:
        chunk = None
        if scope.chunk:
            chunk = self._access(scope.chunk[0], None), self._field(f"chunk{len(self.variables)}", scope.chunk[1])
        axes = []
        for axis in scope.axes:
            number = len(scope.parent.axes) if scope.parent and self.resident else len(self.variables)
            self.variables[axis] = f"i{number}"
            axes.append((f"i{number}", self._field(f"n{number}", axis.extent)))
        has_lanes = bool(scope.axes) and scope.axes[-1] in self.lane_axes
        lane_axis = scope.axes[-1] if has_lanes else lane_axis

        def rank(item: Term | Scope) -> tuple[int, int]:
            # Loads come first, so that they are in flight together.
            return item.stage, 0 if isinstance(item, Scope) else 1 if item.kind is Kind.BUFFER else 2

        items: list[Term | Scope] = [*scope.terms, *scope.children]
        body: list[ir.Value | ir.Store | ir.Loop] = []
        for item in sorted(items, key=rank):
            if isinstance(item, Scope):
                body.append(self.loop(item, lane_axis))
            elif not (self.resident and self._is_at_hand(item)):
                body.append(self._value(item, lane_axis))
        for node, term, index in ((output.node, output.term, output.index) for output in scope.outputs):
            access = self._access(index, lane_axis, DESTINATION if node == DESTINATION else None)
            body.append(ir.Store(self.names[term], term.dtype, self._buffer(node, term.dtype, True), access))
        accumulators = []
        for term in scope.reductions:
            ascending = len(scope.axes) == 1 and bool(term.op.beats) and term.operands[1].kind is Kind.IOTA
            accumulators.append(ir.Accumulator(self._name(term), term.op, self._operands(term), ascending))
        return ir.Loop(
            tuple(axes), has_lanes, tuple(body), tuple(accumulators), lanes.unrolling(scope, self.target), chunk
        )

    def _is_at_hand(self, term: Term) -> bool:
        """Name `term` after the same value of an earlier pass over the row, if there is one."""
        index = term.index and (
            term.index.offset,
            *zip(map(self.variables.get, term.index.axes), term.index.strides, strict=True),
        )
        key = term.kind, term.dtype, term.op, self._operands(term), term.node, term.late, index
        known = key in self.computed
        self.names[term] = self.computed.setdefault(key, self._name(term))
        return known

    def _value(self, term: Term, lane_axis: Axis | None) -> ir.Value:
        value = ir.Value(self._name(term), term.kind, term.dtype, None, self._operands(term))
        if term.index:
            value = value._replace(access=self._access(term.index, lane_axis, term.late))
        if isinstance(term.op, Op):
            value = value._replace(op=term.op)
        if term.node is None:
            return value._replace(identity=term.op.identity) if term.kind is Kind.SCALAR else value
        if term.kind is Kind.SCALAR:
            return value._replace(field=self._scalar(term.node, term.dtype)[0])
        if term.kind is Kind.DUAL_SCALAR:
            dtype, first = self.graph.forms[term.node].detail
            return value._replace(operands=(*value.operands, self._scalar(term.node, dtype)), scalar_first=first)
        if term.kind is Kind.GATHER:
            value = value._replace(field=self._field(f"size_{value.name}", self.graph.spec(term.node).size))
        return value._replace(buffer=self._buffer(term.node, term.dtype, False))

    def _access(self, index: Index, lane_axis: Axis | None, late: int | None = None) -> ir.Access:
        number = len(self.offsets)
        offset = f"offset{number}"
        self.offsets[offset] = index.offset
        if late is not None:
            self.late[offset] = late
        terms, lane_stride = [], None
        for axis, variable in self.variables.items():
            # A lone element runs the program of a contiguous array.
            lone = axis is lane_axis and axis.extent == 1
            if stride := 1 if lone else index.stride(axis):
                unit = axis is lane_axis and stride == 1
                terms.append((variable, ir.UNIT if unit else self._field(f"stride{number}_{variable}", stride)))
                if axis is lane_axis:
                    lane_stride = terms[-1][1]
        return ir.Access(offset, tuple(terms), lane_stride)

    def _name(self, term: Term) -> str:
        return self.names.setdefault(term, f"v{len(self.names)}")

    def _operands(self, term: Term) -> tuple[tuple[str, dtypes.DType], ...]:
        return tuple((self.names[operand], operand.dtype) for operand in term.operands)

    def _field(self, name: str, value: int) -> str:
        self.fields[name] = value
        return name

    def _scalar(self, node: int, dtype: dtypes.DType) -> tuple[str, dtypes.DType]:
        return self.scalars.setdefault(node, (f"scalar{len(self.scalars)}", dtype))

    def _buffer(self, node: int, dtype: dtypes.DType, written: bool) -> str:
        number = sum(buffer.written == written for buffer in self.buffers.values())
        name = f"{'out' if written else 'in'}{number}"
        return self.buffers.setdefault(node, ir.Buffer(name, dtype, written)).name
