"""What a routine is, and the workspace in which it lists its steps.

A routine is the op of a call node: a frozen dataclass, so that equal routines share a plan. It plans once
for each set of shapes. Its kernels are templates in `kernels/routines`, which may use the kernel library,
and whose signatures must hold no sizes.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from ..dtypes import DType
from ..layout import Layout, Shape, contiguous
from ..schedule.ir import Buffer, Kernel, Template
from ..schedule.skeleton import Skeleton
from ..schedule.steps import HostCall, Launch, Operand, Step
from ..target import Target


class Workspace:
    prelude = ""  # a template that goes before each kernel, with which a subclass may define another `FINISH`

    def __init__(self, graph: Skeleton, epilogue: Launch | None) -> None:
        self.graph = graph
        self._epilogue = epilogue
        self.target: Target = graph.spec(0).device.target
        self.steps: list[Step] = []

    def scratch(self, shape: Shape, dtype: DType) -> Operand:
        """Memory with undefined contents, which lasts from the first step that uses it to the last."""
        return Operand(self.graph.scratch(shape, dtype), dtype, contiguous(shape))

    def launch(
        self,
        template: str,
        dtype: DType,
        *,
        reads: Mapping[str, Operand],
        writes: Mapping[str, Operand],
        groups: int,
        seconds: float,
        fields: Mapping[str, int] | None = None,
        group_size: int | None = None,
        lanes: int = 4,
        finishes: bool = False,
        **values: Any,
    ) -> None:
        """Run `kernels/routines/<template>.cl`, which defines `KERNEL $name($arguments) { $offsets ... }`.

        The kernel gets a pointer to the first element of each operand, under its key, and each field as
        `p.<key>`. `dtype` is what `$T` and library functions stand for. Each of `values` fills its `$key`:
        `(op, dtype)` or `(op, left, right)` with that op's function, `(dtype, dtype)` with the cast from the
        first to the second, anything else with its text.
        `seconds` estimates the time on one CPU core, which decides whether to wake the others.

        A kernel that `finishes` stores the routine's result with `FINISH(row, column, count, values)`: the first
        `count` lanes of a `$T<output dtype>` are neighbours in a row, and rows count through all other axes.
        """
        operands = {**reads, **writes}
        numbers = {f"{key}_offset": operand.layout.offset for key, operand in operands.items()} | dict(fields or {})
        signature = Template(
            name=f"ha_{template.replace('/', '_')}",
            file=f"routines/{template}",
            nvidia=self.target.nvidia,
            dtype=dtype,
            gpu_shape=self.target.gpu_shape,
            group_size=group_size or self.target.group_size,
            lanes=lanes,
            buffers=tuple(Buffer(key, operand.dtype, key in writes) for key, operand in operands.items()),
            fields=tuple(numbers),
            values=tuple(values.items()),
            prelude=self.prelude,
        )
        launch = Launch(
            name=signature.name,
            signature=signature,
            buffers=[operand.position for operand in operands.values()],
            fields=numbers,
            groups=groups,
            group_size=signature.group_size,
            seconds=seconds,
            nbytes=sum(operand.layout.size * operand.dtype.itemsize for operand in operands.values()),
            late={f"{key}_offset": operand.late for key, operand in operands.items() if operand.late is not None},
        )
        self.steps.append(self._with_epilogue(launch, signature) if finishes else launch)

    def _with_epilogue(self, launch: Launch, signature: Template) -> Launch:
        epilogue = self._epilogue
        assert epilogue
        assert isinstance(epilogue.signature, Kernel)
        name = launch.name + epilogue.name.removeprefix("ha").removesuffix("_copy")
        return replace(
            launch,
            name=name,
            signature=signature._replace(name=name, epilogue=epilogue.signature),
            buffers=[*launch.buffers, *epilogue.buffers],
            fields=launch.fields | epilogue.fields,
            nbytes=launch.nbytes + epilogue.nbytes,
            late={**launch.late, **epilogue.late},
            scalars=epilogue.scalars,
            scalar_bytes=epilogue.scalar_bytes,
        )

    def on_host(
        self, name: str, function: Callable[..., object], reads: Sequence[Operand], writes: Sequence[Operand]
    ) -> None:
        """Call `function` with a NumPy array for each operand. From a GPU this copies them both ways."""
        self.steps.append(HostCall(name, function, (*reads, *writes), len(writes)))


class Routine(ABC):
    name: ClassVar[str]

    def reads(self, number: int, layout: Layout, target: Target) -> bool:
        """Whether input `number` may be this view of a buffer; if not, it is first copied into C order."""
        return layout.strides == contiguous(layout.shape).strides

    def finishes(self, inputs: Sequence[Operand], target: Target) -> bool:
        """Whether the plan's last kernel `finishes`, so that elementwise consumers can fuse into it.

        The plan must then not touch its `output`, which may never exist.
        """
        return False

    @abstractmethod
    def plan(self, work: Workspace, inputs: Sequence[Operand], output: Operand) -> None:
        """List the steps that fill `output`, which is C-ordered and overlaps no input."""

    def steps(self, graph: Skeleton, inputs: Sequence[Operand], output: Operand, epilogue: Launch | None) -> list[Step]:
        work = Workspace(graph, epilogue)
        self.plan(work, inputs, output)
        return work.steps
