import os
import platform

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
config.substitutions.append(("%cc", config.c_compiler))
config.substitutions.append(("%cxx", config.cxx_compiler))
if config.has_benchmark:
    config.available_features.add("benchmark")

# The CPUs whose code this machine can run.
host_cpus = []
if platform.machine() == "x86_64":
    host_cpus.append("x86-64")
    with open("/proc/cpuinfo") as cpuinfo:
        if {"avx2", "bmi2", "f16c", "fma"} <= set(cpuinfo.read().split()):
            host_cpus.append("haswell")
config.available_features.update("host-" + cpu for cpu in host_cpus)
config.substitutions.append(("%host_cpus", ",".join(["host"] + host_cpus)))
