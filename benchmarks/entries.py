"""What it costs that a user's entry runs in a child process: each case beside the same one of a built-in operator."""

from benchmarks.world import World, show

_ENTRIES = {
    "tanh": "import numpy as np\ndomain = (-5, 5)\nreference = np.tanh\n",
    "softmax": """import numpy as np
from npubench import Input
shape = (78, 250)
inputs = lambda shape, dtype: {"x": Input(shape, dtype, (-5, 5))}
attributes = {"dim": -1}
def reference(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
""",
}
_SIZES = {"tanh": ("4099", "4M"), "softmax": ("78x250", "2048x2048")}


def users_entries(world: World) -> None:
    folder = world.folder / "entries"
    folder.mkdir()
    for op, text in _ENTRIES.items():
        (folder / f"{op}.py").write_text(text)
        (folder / f"{op}.cu").write_bytes((world.folder / f"ops/{op}.cu").read_bytes())
        for size in _SIZES[op]:
            words = ("run", op, "--size", size, "--npu", "off", "--cuda", "cpu")
            times_s = []
            for own in (words, (*words, "--ops-dir", folder)):
                world.cost(*own)  # which builds the kernel
                times_s.append(world.cost(*own, repeats=5).wall_s)
            show(f"run {op} --size {size}: built in, a user's entry", "{:.3f} s, {:.3f} s".format(*times_s))
