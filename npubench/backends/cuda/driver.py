"""Asks the NVIDIA driver about the first visible GPU.

The question is put in a child process, which runs this file, so that a sick driver cannot hang ours.
The driver itself applies CUDA_VISIBLE_DEVICES.
"""

import ctypes
import json

ANSWER = "npubench gpu: "
_LIBRARY = "libcuda.so.1"
_COMPUTE_CAPABILITY = (75, 76)  # CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR and _MINOR


def can_load() -> bool:
    try:
        ctypes.CDLL(_LIBRARY)
    except OSError:
        return False
    return True


def _ask() -> "dict[str, object]":
    driver = ctypes.CDLL(_LIBRARY)
    device, version, major, minor = (ctypes.c_int() for _ in range(4))
    name, uuid = ctypes.create_string_buffer(256), ctypes.create_string_buffer(16)
    # Only the second version, of CUDA 11.4, tells MIG slices apart.
    get_uuid = getattr(driver, "cuDeviceGetUuid_v2", None) or driver.cuDeviceGetUuid
    error = (
        driver.cuInit(0)
        or driver.cuDeviceGet(ctypes.byref(device), 0)
        or driver.cuDriverGetVersion(ctypes.byref(version))
        or driver.cuDeviceGetName(name, len(name), device)
        or get_uuid(uuid, device)
        or driver.cuDeviceGetAttribute(ctypes.byref(major), _COMPUTE_CAPABILITY[0], device)
        or driver.cuDeviceGetAttribute(ctypes.byref(minor), _COMPUTE_CAPABILITY[1], device)
    )
    if error:
        return {"error": error}
    return {
        "name": name.value.decode(errors="replace"),
        "uuid": uuid.raw.hex(),
        "architecture": f"sm_{major.value}{minor.value}",
        "driver_cuda": f"{version.value // 1000}.{version.value % 1000 // 10}",
    }


if __name__ == "__main__":
    print(f"\n{ANSWER}{json.dumps(_ask())}", flush=True)  # a driver may print lines of its own
