"""Whatever happens to a cache, ours or a runtime's, costs only a rebuild."""

import os
import resource
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from processes import COMPUTE, on_pocl_alone, python

from ha_ndarray.runtime import disk_cache

REPORT = COMPUTE + "print(ha.cache_info().misses, ha.cache_info().disk_hits)"
ANOTHER = "assert (ha.arange(50_000) - 1).tolist()[:3] == [-1, 0, 1]\n"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """Empty folders for our cache, and under its parent for all others."""
    for variable, name in {"XDG_CACHE_HOME": "others", "CUDA_CACHE_PATH": "others", "TMPDIR": "temporary"}.items():
        (tmp_path / name).mkdir(exist_ok=True)
        monkeypatch.setenv(variable, str(tmp_path / name))
    monkeypatch.setenv("HA_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def mounted(folder, options):
    """A launcher for a process that sees a file system of its own at `folder`."""
    folder.mkdir(exist_ok=True)
    launcher = ["unshare", "-rm", "sh", "-c", f'mount -t tmpfs -o mode=700,{options} none "$0" && exec "$@"', folder]
    if not shutil.which("unshare") or subprocess.run([*launcher, "true"], capture_output=True).returncode:
        pytest.skip("needs user namespaces")
    return launcher


def test_the_disk_cache_serves_later_processes_and_heals(cache):
    assert python("-c", REPORT) == "1 0"
    assert python("-c", REPORT) == "1 1"
    (binary,) = (cache / "programs").iterdir()
    binary.write_bytes(binary.read_bytes()[:-100])
    assert python("-c", REPORT) == "1 0"
    assert python("-c", REPORT) == "1 1"
    assert not list((cache.parent / "temporary").iterdir())


def test_a_damaged_or_misplaced_file_is_not_loaded(cache):
    disk_cache.store("other", b"other binary")
    (other,) = (cache / "programs").iterdir()
    disk_cache.store("key", b"binary")
    (path,) = set((cache / "programs").iterdir()) - {other}
    whole = path.read_bytes()
    for damaged in (b"", whole[:-1], whole[:-1] + b"?", whole + b"\0", other.read_bytes()):
        path.write_bytes(damaged)
        assert disk_cache.load("key") is None
        disk_cache.store("key", b"binary")
        assert disk_cache.load("key") == b"binary"


def test_a_binary_that_the_driver_rejects_is_rebuilt(cache):
    script = "from ha_ndarray.runtime import disk_cache\ndisk_cache.load = lambda key: b'of another driver' * 99\n"
    assert python("-c", script + REPORT) == "1 0"


def test_a_failed_write_leaves_nothing(cache):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        disk_cache.store("key", bytes(100_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert not list((cache / "programs").iterdir())


def test_the_disk_cache_is_capped(cache, monkeypatch):
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 10_000)
    for number in range(200):
        disk_cache.store(str(number), bytes(1000))
    assert len(list((cache / "programs").iterdir())) < 50
    assert disk_cache.load("199") == bytes(1000)


@pytest.mark.parametrize("part", [".", "programs"])
def test_the_disk_cache_is_private(cache, part):
    disk_cache.store("key", b"binary")
    assert not any(path.stat().st_mode & 0o077 for path in [cache, *cache.rglob("*")])
    assert disk_cache.load("key") == b"binary"
    (cache / part).chmod(0o777)
    assert disk_cache.load("key") is None


def test_unusable_folders_are_harmless(cache):
    cache.touch()
    nowhere = dict.fromkeys(
        ["HA_CACHE_DIR", "POCL_CACHE_DIR", "XDG_CACHE_HOME", "CUDA_CACHE_PATH", "TMPDIR"], f"{cache}/x"
    )
    assert python("-c", REPORT, **nowhere) == "1 0"


@pytest.mark.parametrize("options", ["size=16k", "ro", "noexec"])
@pytest.mark.exhaustive
def test_a_disk_that_is_full_or_restricted(cache, options):
    assert python("-c", REPORT, launcher=mounted(cache, options), TMPDIR=str(cache)) == "1 0"


def test_a_disk_that_fills_while_in_use(cache):
    fill = "import os; os.system('cat /dev/zero > $TMPDIR/filler 2> /dev/null')\n"
    python("-c", COMPUTE + fill + ANOTHER + COMPUTE, launcher=mounted(cache, "size=4m"), TMPDIR=str(cache))


@on_pocl_alone
def test_no_room_anywhere_is_a_clear_error(cache):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))\n"
    for script in (limit + COMPUTE, COMPUTE + limit + ANOTHER):
        assert "set TMPDIR" in python("-c", script, status=1)


def test_folders_deleted_while_in_use(cache):
    script = f"""
import shutil, threading, time
from ha_ndarray.engine.evaluate import find_plan
built = ha.arange(50_000) // 2
find_plan([built._node])[0].build()
shutil.rmtree({str(cache.parent)!r})
assert built.tolist()[:4] == [0, 0, 1, 1]
shutil.rmtree({str(cache.parent)!r}, ignore_errors=True)
done = False
def keep_deleting():
    while not done:
        shutil.rmtree({str(cache)!r}, ignore_errors=True)
        time.sleep(0.001)
threading.Thread(target=keep_deleting, daemon=True).start()
{ANOTHER}
done = True
"""
    python("-c", COMPUTE + script)


@pytest.mark.exhaustive
def test_the_tape_outlives_its_files_and_many_other_kernels(cache):
    script = f"""
import shutil, ha_ndarray as ha
assert (ha.arange(3) * 2).tolist() == [0, 2, 4]
x = ha.ones(50_000, "float32").eval()
for number in range(140):
    if number == 139:
        shutil.rmtree({str(cache.parent)!r})
    ha.custom_op("a", f"a + {{number}}")(x).eval()
assert (ha.arange(3) * 3).tolist() == [0, 3, 6]
"""
    python("-c", script)


@pytest.mark.exhaustive
def test_the_caches_of_pyopencl_and_the_runtime_may_be_corrupt(cache):
    others = {"POCL_CACHE_DIR": os.environ["XDG_CACHE_HOME"], "PYOPENCL_NO_CACHE": "0"}
    own_use = """
import pyopencl as cl, ha_ndarray as ha
cl._PYOPENCL_NO_CACHE = False
context = ha.default_device().queue.context
cl.Program(context, "__kernel void nothing(int a) {}").build().nothing
"""
    python("-c", own_use + COMPUTE, **others)
    shutil.rmtree(cache)
    for path in (cache.parent / "others").rglob("*"):
        if path.is_file():
            path.write_bytes(b"garbage" * 100)
    python("-c", COMPUTE, **others)
    python("-c", "import pyopencl\n" + COMPUTE, **others)


@pytest.mark.exhaustive
def test_processes_share_a_cold_cache(cache):
    with ThreadPoolExecutor(4) as threads:
        assert not any(threads.map(lambda _: python("-c", COMPUTE), range(4)))
    assert len(list((cache / "programs").iterdir())) == 1
    assert python("-c", REPORT) == "1 1"
