import ctypes.util
import glob
import os
import platform
import re
import shutil
import subprocess

import lit.formats

config.name = "Fuse"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.fuse_binary_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [
        os.path.join(config.fuse_binary_dir, "bin"),
        config.llvm_tools_dir,
        os.environ["PATH"],
    ]
)
config.substitutions.append(("%llvm_lib", config.llvm_library_dir))
config.substitutions.append(("%build", config.fuse_binary_dir))
config.substitutions.append(("%cmake", config.cmake))
config.substitutions.append(("%cc", config.c_compiler))
config.substitutions.append(("%cxx", config.cxx_compiler))
# `%{fill}BITS` writes seeded weights with that many fraction bits into a model.
fill = os.path.join(config.test_source_root, "Inputs", "fill.awk")
config.substitutions.append(("%{fill}", f"awk -f {fill} -v bits="))
if config.is_sanitized:
    config.available_features.add("sanitizers")
    # Only our half of each inline allocator and container is instrumented.
    config.environment["ASAN_OPTIONS"] = (
        "allow_user_poisoning=0:detect_container_overflow=0:allocator_may_return_null=1"
    )
if config.has_assertions:
    config.available_features.add("asserts")
if config.has_benchmark:
    config.available_features.add("benchmark")
if config.has_onnxruntime:
    config.available_features.add("onnxruntime")

if shutil.which("script"):
    config.available_features.add("script")
if ctypes.util.find_library("openblas") and glob.glob("/usr/include/*/cblas.h"):
    config.available_features.add("openblas")

# The CPUs whose code this machine can run.
host_cpus = []
if platform.machine() == "x86_64":
    host_cpus.append("x86-64")
    with open("/proc/cpuinfo") as cpuinfo:
        flags = set(cpuinfo.read().split())
    if {"avx2", "bmi2", "f16c", "fma"} <= flags:
        host_cpus.append("haswell")
    for flag in flags & {"avx512_bf16", "avx512_vnni", "avx_vnni"}:
        config.available_features.add("host-" + flag)
    if shutil.which("qemu-x86_64"):
        config.available_features.add("qemu-x86")
config.available_features.update("host-" + cpu for cpu in host_cpus)
config.substitutions.append(("%host_cpus", ",".join(["host"] + host_cpus)))


def find_qemu():
    """Returns the newest QEMU for AArch64 programs, after its major version."""
    found = [(0, "qemu-aarch64")]
    for name in filter(shutil.which, ["qemu-aarch64", "qemu-execve-aarch64"]):
        banner = subprocess.check_output([name, "--version"], text=True)
        found.append((int(re.search(r"version (\d+)", banner).group(1)), name))
    return max(found)


qemu_version, qemu = find_qemu()
if qemu_version:
    config.available_features.add("qemu")
# Older ones lack SME2, get 8-bit outer products wrong, and load other plugins.
if qemu_version >= 10:
    config.available_features.add("qemu-10")
elif lit_config.params.get("require_qemu"):
    lit_config.fatal("the Arm tests need QEMU 10 or later on the PATH")

# %{sve-N} and %{sme-N} are the flags for an emulator with vectors of N bits.
# In the second, SVE's length differs from the streaming one.
for bits in [128, 256, 512, 1024, 2048]:
    flag = f"--emulator='{qemu} -cpu max,sme_fa64=off,sve-default-vector-length="
    streaming = f"{32 if bits == 128 else 16},sme-default-vector-length={bits // 8}"
    config.substitutions.append((f"%{{sve-{bits}}}", f"{flag}{bits // 8}'"))
    config.substitutions.append((f"%{{sme-{bits}}}", f"{flag}{streaming}'"))
config.substitutions.append(("%qemu", qemu))
config.substitutions.append(("%arm", "--target=aarch64-linux-gnu"))
