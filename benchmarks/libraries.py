"""How each library takes arrays, runs a case and waits for it, all at stock settings."""

import importlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import ha_ndarray as ha

OURS = "ha_ndarray"
PEERS = {
    "cpu": ("numpy", "numexpr", "numba", "jax.jit", "torch", "torch.compile"),
    "gpu": ("cupy", "torch", "torch.compile", "jax.jit"),
}


@dataclass
class Library:
    name: str
    version: str
    namespace: object = None  # None where only a case's idiom will do
    upload: Callable = np.asarray
    download: Callable = np.asarray
    finish: Callable = lambda result: result
    compile: Callable = lambda function: function

    def candidates(self, case):
        """The functions of the inputs that run the case."""
        idiom = case.idioms.get(self.name) or case.idioms.get(self.name.partition(".")[0])
        if idiom:
            made = idiom()
            return list(map(self.compile, made if isinstance(made, list) else [made]))
        return [self.compile(partial(case.run, self.namespace))] if self.namespace and case.run else []


def _evaluate(result):
    if type(result) is ha.Array:
        result.eval()
        ha.synchronize()
    elif isinstance(result, tuple | list):
        ha.eval(*[each for each in result if type(each) is ha.Array])
        ha.synchronize()
    return result


def load(name, kind):
    """The library, or None if it is not installed."""
    if name == OURS:
        return Library(name, ha.__version__, ha, ha.asarray, finish=_evaluate)
    try:
        module = importlib.import_module(name.partition(".")[0])
    except ImportError:
        return None
    library = Library(name, module.__version__)
    if name == "numpy":
        library.namespace = module
    elif name == "cupy":
        library.namespace, library.upload, library.download = module, module.asarray, module.asnumpy
        library.finish = lambda result: (module.cuda.runtime.deviceSynchronize(), result)[1]
    elif name == "jax.jit":
        module.config.update("jax_enable_x64", True)
        module.config.update("jax_default_matmul_precision", "highest")  # or a GPU would take float32 for tf32
        library.namespace, library.upload, library.compile = module.numpy, module.numpy.asarray, module.jit
        library.finish = module.block_until_ready
    elif name.startswith("torch"):
        library.namespace = module
        library.upload = lambda values: module.from_numpy(values).to("cuda" if kind == "gpu" else "cpu")
        library.download = lambda result: result.cpu().numpy()
        if kind == "gpu":
            library.finish = lambda result: (module.cuda.synchronize(), result)[1]
        if name == "torch.compile":
            # A fresh start, or its earlier shapes would make it fall back on dynamic ones.
            library.compile = lambda function: (module.compiler.reset(), module.compile(function))[1]
    return library
