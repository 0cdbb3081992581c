"""The source of a routine's kernel."""

from ..dtypes import INT64
from ..ops import Op
from ..schedule.ir import Template
from . import fused, nodes, program
from .library import Library
from .templates import fill


def render(template: Template) -> str:
    library = Library(template.lanes, template.gpu_shape, template.nvidia)

    def text_of(value: object) -> object:
        if isinstance(value, tuple) and isinstance(op := value[0], Op):
            operands = value[1:] if len(value) > 2 else (value[1],) * op.arity
            return nodes.operation(library, op, operands, op.rule(*operands)[-1])
        if isinstance(value, tuple):
            return nodes.cast(library, *value)
        return int(value) if isinstance(value, bool) else value

    epilogue = template.epilogue
    buffers = template.buffers + (epilogue.buffers if epilogue else ())
    values = {
        "name": template.name,
        "arguments": program.arguments(library, buffers, " "),
        "pointers": ", ".join(program.pointers(library, buffers)),
        "buffers": ", ".join(buffer.name for buffer in buffers),
        "offsets": "\n".join(f"{buffer.name} += p.{buffer.name}_offset;" for buffer in template.buffers),
        **{key: text_of(value) for key, value in template.values},
    }
    text = "".join(fill(file, **values) for file in (template.prelude, template.file) if file)
    kernel = library.expand(text, template.dtype)
    scalars, fields = (epilogue.scalars, template.fields + epilogue.fields) if epilogue else ((), template.fields)
    kernel = fused.as_function(epilogue, library) + kernel if epilogue else kernel
    return program.assemble(library, kernel, template.gpu_shape, template.group_size, INT64, scalars, fields)
