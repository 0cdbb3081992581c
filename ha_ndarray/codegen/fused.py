"""The source of a fused kernel: one body generator inside a CPU or a GPU grid."""

from collections.abc import Sequence

from ..dtypes import DType
from ..graph import Kind
from ..schedule import tuning
from ..schedule.ir import UNIT, Access, Kernel, Loop, Store, Value
from . import nodes, program
from .accumulators import Accumulation
from .library import Library, stored_as
from .templates import fill

_CACHE_LINE = 64


def render(kernel: Kernel) -> str:
    library = Library(kernel.lanes, kernel.gpu_shape, kernel.nvidia)
    text = _Writer(kernel, library, gap="threads" if kernel.gpu_shape else "").grid()
    return program.assemble(
        library, text, kernel.gpu_shape, kernel.group_size, kernel.index_dtype, kernel.scalars, kernel.fields
    )


def as_function(epilogue: Kernel, library: Library) -> str:
    """The `FINISH` of a routine's kernel."""
    *row_axes, (column, _) = epilogue.grid.axes
    (product,) = [value for value in epilogue.grid.body if isinstance(value, Value) and value.kind is Kind.CALL]
    return fill(
        "epilogue",
        arguments=program.arguments(library, epilogue.buffers, " "),
        buffers=", ".join(buffer.name for buffer in epilogue.buffers),
        column=column,
        product=library.vector(product.dtype),
        unravel=_unravel("row", row_axes),
        body=_Writer(epilogue, library, gap="").body(epilogue.grid),
    )


def _is_flat(grid: Loop) -> bool:
    """One row with no loops inside, which always gets whole groups."""
    return len(grid.axes) == 1 and not any(isinstance(item, Loop) for item in grid.body)


def _unravel(row: str, axes: Sequence[tuple[str, str]]) -> str:
    lines = []
    for variable, extent in axes[:0:-1]:
        lines.append(f"const index_t {variable} = {row} % p.{extent}, above_{variable} = {row} / p.{extent};")
        row = f"above_{variable}"
    return "\n".join(lines + [f"const index_t {variable} = {row};" for variable, _ in axes[:1]])


def _position(access: Access) -> str:
    terms = (variable if stride == UNIT else f"{variable} * p.{stride}" for variable, stride in access.terms)
    return " + ".join([f"p.{access.offset}", *terms])


def _range(loop: Loop) -> tuple[list[str], str, str]:
    """The lines that find the loop's part of its flat range, and the ends of that part."""
    total = " * ".join(f"p.{extent}" for _, extent in loop.axes)
    if not loop.chunk:
        return [], "0", total
    (start, length), begin, end = loop.chunk, f"begin_{loop.axes[-1][0]}", f"end_{loop.axes[-1][0]}"
    return (
        [f"const index_t {begin} = {_position(start)}, {end} = {begin} + LESSER(p.{length}, {total} - {begin});"],
        begin,
        end,
    )


class _Writer:
    def __init__(self, kernel: Kernel, library: Library, gap: str) -> None:
        self.gap = gap  # elements between a thread's lanes, if not one
        self.kernel = kernel
        self.library = library
        self.count = "live" if gap else "1"  # of the lanes that hold elements, in the loop being written

    def grid(self) -> str:
        kernel, loop = self.kernel, self.kernel.grid
        body = self.body(loop)
        if loop.has_lanes:
            row_axes, body = loop.axes[:-1], self._run(loop, "first", "stop", body)
        else:
            row_axes = loop.axes
        inner = [item for item in loop.body if isinstance(item, Loop)]
        if kernel.sweep_vectors:
            body = self._sweeps(inner[0], body)
        if kernel.resident:
            variable, extent = inner[0].axes[0]
            body = fill("resident_row", i=variable, stop=f"p.{extent}", lanes=kernel.lanes, body=body)
        return fill(
            "gpu_grid" if kernel.gpu_shape else "cpu_grid",
            name=kernel.name,
            arguments=program.arguments(self.library, kernel.buffers, "\n"),
            pointers=",\n".join(program.pointers(self.library, kernel.buffers)),
            buffers=", ".join(buffer.name for buffer in kernel.buffers),
            scratch="" if loop.has_lanes else "__local ulong2 scratch[GROUP_SIZE];",
            columns=f"p.{loop.axes[-1][1]}" if loop.has_lanes else "1",
            tile_row="group" if not loop.has_lanes else "group / p.column_tiles" if row_axes else "0",
            thread_bits=kernel.group_size.bit_length() - 1 if _is_flat(loop) else "p.thread_bits",
            unravel=_unravel("row", row_axes),
            body=body,
        )

    def body(self, loop: Loop) -> str:
        outside, self.count = self.count, "count" if loop.has_lanes else self.count
        lines = [*self._prefetches(loop), *map(self._statement, loop.body)]
        self.count = outside
        return "\n".join(lines)

    def _statement(self, item: Value | Store | Loop) -> str:
        if isinstance(item, Value):
            return f"const {self.library.vector(item.dtype)} {item.name} = {self._expression(item)};"
        return self._loop(item) if isinstance(item, Loop) else self._store(item)

    def _run(self, loop: Loop, first: str, stop: str, body: str) -> str:
        """The loop over a range of the last axis."""
        variable, step = loop.axes[-1][0], self.kernel.lanes if loop.has_lanes else 1
        around = [each.around_trips() for each in self._accumulations(loop) if loop.unroll]
        return fill(
            "unrolled_loop" if loop.unroll else "lane_loop" if loop.has_lanes and self.gap else "plain_loop",
            i=variable,
            first=first,
            stop=stop,
            step=step,
            body=body,
            unroll=loop.unroll,
            before_trips="\n".join(before for before, _ in around if before),
            after_trips="\n".join(after for _, after in around if after),
            all_lanes=f"const int count = {step};" * loop.has_lanes,
            some_lanes=f"const int count = LESSER({stop} - {variable}, {step});" * loop.has_lanes,
        ).rstrip()

    def _prefetches(self, loop: Loop) -> list[str]:
        """Ask for the next sweep or tile, which the CPU cannot foresee, or for more of a row than it would."""
        kernel, lines = self.kernel, []
        for item in loop.body:
            if isinstance(item, Loop) or not (item.buffer and item.access and item.access.lane_stride):
                continue
            access, strides = item.access, dict(item.access.terms)
            if kernel.sweep_vectors and loop is not kernel.grid and loop.axes[0][0] in strides:
                ahead = f"p.sweep_rows * p.{strides[loop.axes[0][0]]}"
            elif kernel.tiled and loop is kernel.grid:
                # Each lane of a strided vector is in another cache line, so each row asks for one of them.
                unit = access.lane_stride == UNIT
                ahead = (
                    "p.tile_columns" if unit else f"(p.tile_columns + row % {kernel.lanes}) * p.{access.lane_stride}"
                )
            elif loop.unroll and access.lane_stride == UNIT:
                ahead = str(tuning.PREFETCHED_BYTES // item.dtype.itemsize)
            else:
                continue
            address = f"{item.buffer} + ({_position(access)}) + {ahead}"
            span = kernel.lanes if access.lane_stride == UNIT else 1
            starts = range(0, span, _CACHE_LINE // item.dtype.itemsize)
            lines += [f"PREFETCH({address}{f' + {start}' * bool(start)});" for start in starts]
        return lines

    def _sweeps(self, loop: Loop, body: str) -> str:
        setup, begin, end = _range(loop)
        states = [state for each in self._accumulations(loop) for state in each.states()]
        saved = [f"{type_} saved_{name}[{self.kernel.sweep_vectors}];" for type_, name, _ in states]
        return fill("sweeps", saved="\n".join(setup + saved), begin=begin, end=end, body=body)

    def _accumulations(self, loop: Loop) -> list[Accumulation]:
        return [Accumulation(self.library, each, loop.has_lanes, self.kernel) for each in loop.accumulators]

    def _loop(self, loop: Loop) -> str:
        variable, extent = loop.axes[-1]
        accumulations = self._accumulations(loop)
        states = [state for each in accumulations for state in each.states()]
        body = "\n".join([self.body(loop), *(each.step() for each in accumulations)])
        setup, begin, end = _range(loop)
        lines = [f"{type_} {name} = {first};" for type_, name, first in states]
        if self.kernel.sweep_vectors:
            lines += ["slot++;", *(f"if (resumes) {name} = saved_{name}[slot];" for _, name, _ in states)]
            lines.append(self._run(loop, "sweep", "sweep_end", body))
            lines += [*(f"saved_{name}[slot] = {name};" for _, name, _ in states), "if (pauses) continue;"]
        elif self.kernel.resident:
            lines.append(body)
        elif len(loop.axes) == 1:
            lines += [*setup, self._run(loop, begin, end, body)]
        else:
            rows = fill(
                "row_loop",
                i=variable,
                begin=begin,
                end=end,
                columns=f"p.{extent}",
                unravel=_unravel(f"row_{variable}", loop.axes[:-1]),
                body=self._run(loop, f"first_{variable}", f"stop_{variable}", body),
            )
            lines += [*setup, rows.rstrip()]
        return "\n".join([*lines, *(each.finish() for each in accumulations)])

    def _lane_stride(self, access: Access) -> str:
        if access.lane_stride is None:
            return "0"
        stride = [] if access.lane_stride == UNIT else [f"p.{access.lane_stride}"]
        return " * ".join(stride + [self.gap] * bool(self.gap)) or "1"

    def _call(self, function: str, dtype: DType, *arguments: str) -> str:
        return f"{self.library.function(function, dtype)}({', '.join(arguments)})"

    def _expression(self, value: Value) -> str:
        names = [name for name, _ in value.operands]
        dtypes = [dtype for _, dtype in value.operands]
        if value.kind in (Kind.BUFFER, Kind.GATHER):
            loaded = self._load(value, stored_as(value.dtype))
            return loaded if stored_as(value.dtype) == value.dtype else self._call("decode", value.dtype, loaded)
        if value.kind is Kind.CALL:
            return "product"
        if value.identity:
            return self._call(value.identity, value.dtype)
        if value.kind is Kind.SCALAR:
            return self._call("splat", value.dtype, f"p.{value.field}")
        if value.access:
            return self._call("iota", value.dtype, _position(value.access), self._lane_stride(value.access))
        if value.op is None:
            function = nodes.cast(self.library, dtypes[0], value.dtype)
        elif value.kind is Kind.DUAL_SCALAR:
            function = nodes.with_scalar(self.library, value.op, dtypes[0], dtypes[1], value.scalar_first, value.dtype)
            names[1] = f"p.{names[1]}"
        else:
            function = nodes.operation(self.library, value.op, dtypes, value.dtype)
            if value.op.source:
                # The user's code may trap or loop for ever on values that are in no array.
                real = ", ".join(self._call("first_in_padding", dtypes[0], name, self.count) for name in names)
                return f"{self.count} > 0 ? {function}({real}) : {self._call('zero', value.dtype)}"
        return f"{function}({', '.join(names)})"

    def _load(self, value: Value, dtype: DType) -> str:
        if value.access is None:
            ((name, position_dtype),) = value.operands
            positions = f"convert_{self.library.vector(self.kernel.index_dtype)}({name})"
            is_run = self._call("is_run", position_dtype, name)
            return self._call("gather", dtype, str(value.buffer), f"p.{value.field}", positions, is_run)
        position, stride = _position(value.access), self._lane_stride(value.access)
        if stride == "0":
            return self._call("splat", dtype, f"{value.buffer}[{position}]")
        if stride == "1":
            return self._call("load", dtype, f"{value.buffer} + ({position})", "count")
        return self._call("load_strided", dtype, f"{value.buffer} + ({position})", stride, "count")

    def _store(self, store: Store) -> str:
        dtype, stride = stored_as(store.dtype), self._lane_stride(store.access)
        value = store.value if dtype == store.dtype else self._call("encode", store.dtype, store.value)
        address = f"{store.buffer} + ({_position(store.access)})"
        if stride == "0":
            count = "live && thread == 0" if self.kernel.gpu_shape else "1"
            return self._call("store_strided", dtype, address, stride, count, value) + ";"
        if stride == "1":
            stream = "p.stream" if "stream" in self.kernel.fields else "false"
            return self._call("store", dtype, address, "count", value, stream) + ";"
        return self._call("store_strided", dtype, address, stride, "count", value) + ";"
