"""The code of one reduction: before its loop, in it, and after it."""

from .. import ops
from ..dtypes import BOOL, DType
from ..schedule.ir import Accumulator, Kernel
from . import nodes
from .library import Library
from .templates import fill


class Accumulation:
    def __init__(
        self, library: Library, accumulator: Accumulator, has_lanes: bool, kernel: Kernel | None = None
    ) -> None:
        """With `has_lanes`, the lanes hold parts of one result, and on a GPU so do the threads of a row."""
        self.library = library
        self.name, self.reduction, ((self.value, self.dtype), *self.positions), self.ascending = accumulator
        self.has_lanes = has_lanes
        self.shared = has_lanes and kernel and kernel.gpu_shape
        self.shuffles = kernel and kernel.nvidia and kernel.group_size >= 32
        self.state = f"{self.name}_so_far"
        self.compensated = self.reduction is ops.SUM and self.dtype.kind in "fc" and not (kernel and kernel.resident)

    def states(self) -> list[tuple[str, str, str]]:
        """The type, name and first value of each variable that the loop carries."""
        if self.compensated:
            states = [("$running_sum", self.state, "$start_sum()")]
        else:
            states = [("$T", self.state, f"${self.reduction.identity}()")]
        states += [(f"$T<{dtype}>", f"{self.state}_at", f"$zero<{dtype}>()") for _, dtype in self.positions]
        return [(self._expand(type_), name, self._expand(first)) for type_, name, first in states]

    def step(self) -> str:
        value = self.value
        if self.has_lanes:
            value = f"$choose($live_lanes<bool>(count), {value}, ${self.reduction.identity}())"
        if self.positions:
            return self._compete(value)
        if self.shared:
            # A GPU's lanes are separate registers: combining them first leaves one running state, not many.
            value = self._over_lanes(value, self.reduction.combine, self.dtype)
        if self.compensated:
            return self._expand(f"$add_to_sum(&{self.state}, {value});")
        return self._expand(f"{self.state} = {self._op(self.reduction.combine, self.dtype)}({value}, {self.state});")

    def around_trips(self) -> tuple[str, str]:
        """The lines before and after several unrolled steps, which then need not wait for the steps before them."""
        if self.compensated or self.positions:
            return "", ""
        earlier, combine = f"{self.name}_earlier", self._op(self.reduction.combine, self.dtype)
        before = f"const $T {earlier} = {self.state};\n{self.state} = ${self.reduction.identity}();"
        return self._expand(before), f"{self.state} = {combine}({self.state}, {earlier});"

    def finish(self) -> str:
        total = f"$finish_sum(&{self.state})" if self.compensated else self.state
        total = self._combined(total, self.reduction.combine, self.dtype)
        if not self.positions:
            return self._expand(f"const $T {self.name} = {total};")
        dtype, position = self.positions[0][1], f"{self.state}_at"
        if self.has_lanes:
            position = f"$choose<{dtype}>({self._beats()}({total}, {self.state}), $highest<{dtype}>(), {position})"
        return self._expand(f"const $T<{dtype}> {self.name} = {self._combined(position, ops.minimum, dtype)};")

    def _compete(self, value: str) -> str:
        position, dtype = self.positions[0]
        wins = f"{self._beats()}(rival, {self.state})"
        if not self.ascending:
            earlier = f"{nodes.operation(self.library, ops.less, (dtype, dtype), BOOL)}({position}, {self.state}_at)"
            live = " & $live_lanes<bool>(count)" * self.has_lanes
            wins += f" | (~{self._beats()}({self.state}, rival) & {earlier}{live})"
        text = fill(
            "compete",
            best=self.state,
            value=value,
            position=position,
            wins=wins,
            choose_position=f"$choose<{dtype}>",
            combine=self._op(self.reduction.combine, self.dtype),
        )
        return self._expand(text.rstrip())

    def _combined(self, value: str, op: ops.Op, dtype: DType) -> str:
        if self.has_lanes and (self.positions or not self.shared):
            value = self._over_lanes(value, op, dtype)
        if self.shared:
            combine = self._define("combine_warps" if self.shuffles else "combine_threads", op, dtype)
            value = f"{combine}({value}, scratch, thread, threads)"
        return value

    def _over_lanes(self, value: str, op: ops.Op, dtype: DType) -> str:
        return f"{self.lane_combiner(op, dtype)}({value})"

    def lane_combiner(self, op: ops.Op, dtype: DType) -> str:
        return self._define("combine_lanes", op, dtype)

    def _define(self, template: str, op: ops.Op, dtype: DType) -> str:
        name = f"{op.name}_{dtype}_{template}"
        return self.library.define(name, fill(template, name=name, combine=self._op(op, dtype)), dtype)

    def _op(self, op: ops.Op, dtype: DType) -> str:
        return nodes.operation(self.library, op, (dtype, dtype), dtype)

    def _beats(self) -> str:
        assert self.reduction.beats
        return nodes.operation(self.library, self.reduction.beats, (self.dtype, self.dtype), BOOL)

    def _expand(self, text: str) -> str:
        return self.library.expand(text, self.dtype)
