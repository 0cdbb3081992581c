"""A device's tape: the rows that have been recorded, and their launch.

Whatever touches device memory in another way flushes the tape first, so all work runs in program order.
A row is recorded by one `extend` of `pieces`, which needs no lock. All else here needs the engine's.
"""

from functools import cached_property, partial
from typing import Any, Protocol

from .. import codegen
from ..layout import power_of_two_above
from ..schedule import tuning
from ..schedule.ir import TapeKernel
from ..tape import rows
from ..tape.instructions import Instruction, Part
from . import profiling, programs
from .arena import Arena, Slot
from .memory import Block

_LEAST_ROW_BYTES = 256 << 10
_IDLE_LAUNCHES = 100  # PoCL closes the file of a kernel that is not among the last 128
_RECENT_PIECES = 32 * rows.PIECES
_SECONDS_PER_PIECE = 30e-9  # a guess, which only decides how to wait


class Expiring(Protocol):
    """What keeps the address of a bound buffer, which lasts until the next flush."""

    def expire(self) -> None: ...


class Tape:
    def __init__(self, device: Any) -> None:
        self.device = device
        self.pieces: list[bytes] = []
        self.expiring: list[Expiring] = []
        self.sampled: Any = None  # the array that an element was last copied out of
        self._parts = Part.COMMON
        self._headings: dict[int, bytes] = {}
        self._kernel: Any = None
        self._bound: dict[Any, bytes] = {}  # the address of each buffer that the next launch is given
        self._bound_before = rows.BOUND_BUFFERS  # arguments that may still hold a buffer
        self._rows: Any = None  # the block that a launch reads its rows from
        self._launched_last: list[bytes] = []
        self._launch_number = 0  # of its latest, among those of all kernels
        self._flushing = False

    @cached_property
    def arena(self) -> Arena:
        return Arena(self.device.pool, self.device.cl_device.mem_base_addr_align // 8)

    @property
    def signature(self) -> TapeKernel:
        target = self.device.target
        group_size = tuning.NVIDIA_TAPE_GROUP_SIZE if target.nvidia else target.group_size
        return TapeKernel(
            self._parts, target.gpu_shape, group_size, target.nvidia, target.has_float64, target.host_memory
        )

    def allocate(self, nbytes: int) -> Block:
        return self.arena.allocate(nbytes)

    def heading(self, instruction: Instruction) -> bytes:
        """That of the instruction's rows. From now on, the kernel has a case for it."""
        if not (heading := self._headings.get(instruction.code)):
            if instruction.parts not in self._parts:
                self._kernel = None
                self._parts |= instruction.parts
            heading = self._headings[instruction.code] = rows.heading(instruction.code, 1 + len(instruction.operands))
        return heading

    def make_room(self, buffers: int = rows.MOST_OPERANDS, longest: int = tuning.TAPE_PIECES) -> None:
        """Make sure that `address_of` can bind so many more, and that the tape does not grow without end."""
        if len(self._bound) + buffers > rows.BOUND_BUFFERS or len(self.pieces) > longest:
            binds = bool(self._bound)
            self.flush(inline=rows.typical_size(self.pieces) < tuning.BACKGROUND_ELEMENTS, keeps=not binds)

    def recent_pieces(self) -> list[bytes]:
        """Of the latest rows, between which nothing else has touched memory and no address has changed."""
        return (
            self._launched_last + self.pieces[-_RECENT_PIECES:]
            if len(self.pieces) < _RECENT_PIECES
            else self.pieces[-_RECENT_PIECES:]
        )

    def known_address(self, block: Block) -> bytes | None:
        if type(block) is Slot:
            return block.region.address
        return self._bound.get(block.buffer) if block.host is None else rows.address(block.host.ctypes.data)

    def address_of(self, block: Block) -> bytes:
        if not (address := self.known_address(block)):
            address = self._bound[block.buffer] = rows.address(len(self._bound) + 1 << rows.BUFFER_SHIFT)
        return address

    def flush(self, inline: bool = True, keeps: bool = False) -> None:
        """Launch the rows. A CPU runs them on the calling thread if `inline`, and else while that goes on.

        It `keeps` the last rows among the recent ones if only more rows follow.
        """
        self._launched_last = []
        if self._flushing or not (self.pieces or self._bound):
            return
        try:
            self._flushing = True  # running out of memory would flush again
            if self.expiring:
                for each in self.expiring:
                    each.expire()
                self.expiring.clear()
            if self.pieces:
                self._launch(inline, keeps)
            self._bound.clear()
            self.sampled = None
        finally:
            self._flushing = False

    def _launch(self, inline: Any, keeps: bool) -> None:
        """All that can fail comes before the launch, so a failed flush can be tried again."""
        pieces, queue = self.pieces, self.device.queue
        count = len(pieces)
        data = b"".join(pieces)
        if len(pieces) != count:  # another thread recorded a row meanwhile
            data = b"".join(pieces[:count])
        nbytes = len(data) + len(rows.END)
        kernel = self._kernel
        if not kernel or nbytes > self._rows.size or programs.Counts.launches - self._launch_number > _IDLE_LAUNCHES:
            kernel = self._prepare(nbytes)
        if self._bound or self._bound_before:
            self._bind(kernel)
        direct = self._memory and not profiling.active
        if not (inline := inline and direct and queue.clear_for_inline()):
            queue.make_room()
        before = queue.latest_launch[0]
        try:
            if inline or (direct and queue.is_idle()):
                self._memory[: len(data)], self._memory[len(data) : nbytes] = data, rows.END
                if inline:
                    queue.launch_inline(kernel, self._items, self._items)
                else:
                    queue.launch(kernel, self._items, self._items, count * _SECONDS_PER_PIECE, short=False)
            elif profiling.active:
                self._launch_observed(kernel, data + rows.END, count)
            else:
                queue.launch_with_data(
                    kernel, self._items, count * _SECONDS_PER_PIECE, self._rows.buffer, data + rows.END
                )
            if keeps:
                self._launched_last = pieces[max(0, count - _RECENT_PIECES) : count]
            del pieces[:count]
        except BaseException:
            # Rows that write in place must never run twice, even if Ctrl-C came just after their launch.
            queue.recover()
            if queue.latest_launch[0] is not before:
                del pieces[:count]
            raise
        self._launch_number = programs.Counts.launches = programs.Counts.launches + 1

    def _prepare(self, nbytes: int) -> Any:
        self._kernel, signature = None, self.signature
        kernel = programs.tape_kernel(
            self.device, signature, partial(codegen.tape.render, signature), codegen.tape.fingerprint
        )
        if self._rows is None or nbytes > self._rows.size:
            self._rows = self.device.pool.allocate(max(_LEAST_ROW_BYTES, power_of_two_above(nbytes)))
        self._memory: Any = None if self._rows.host is None else memoryview(self._rows.host)
        self._items = (signature.group_size,)
        kernel.set_arg(0, self._rows.buffer)
        kernel.set_arg(1, self.arena.block.buffer)
        self._bound_before = 0 if signature.host_addresses else rows.BOUND_BUFFERS
        self._kernel = kernel
        return kernel

    def _bind(self, kernel: Any) -> None:
        """Arguments that are not in use get the arena, as a buffer that they held may be gone."""
        count = len(self._bound)
        self._bound_before = max(count, self._bound_before)
        for number, buffer in enumerate([*self._bound, *[self.arena.block.buffer] * (self._bound_before - count)], 2):
            kernel.set_arg(number, buffer)
        self._bound_before = count

    def _launch_observed(self, kernel: Any, data: bytes, count: int) -> None:
        queue = self.device.queue
        nbytes = sum(each.nbytes for _, operands in rows.decode(self.pieces[:count]) for each in operands)
        queue.wait()
        queue.send(self._rows.buffer, data)
        seconds = queue.launch_timed(kernel, self._items, self._items, short=True)
        profiling.report(profiling.Record(self.signature.name, "kernel", self.device, seconds, nbytes))
