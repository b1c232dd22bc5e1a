"""Tests whose RUN: lines are shell commands, usually piped into FileCheck."""

import os
import shlex
import subprocess
from pathlib import Path

import lit.formats

root = Path(__file__).resolve().parents[2]
build = Path(lit_config.params.get("build", root / "build/release")).resolve()
jdk = Path(subprocess.check_output([root / "scripts/find-jdk"], text=True).strip())

config.name = "coldbrew"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".java", ".test"]
config.excludes = ["inputs"]
config.test_source_root = str(root / "tests/lit")
config.test_exec_root = str(build / "tests/lit")

config.environment["PATH"] = os.pathsep.join(["/usr/lib/llvm-22/bin", os.environ["PATH"]])
config.environment["JAVA_HOME"] = str(jdk)
config.environment["COLDBREW_CACHE_DIR"] = str(build / "tests/cache")
config.environment["COLDBREW_AUTO"] = "0"
config.environment["LC_ALL"] = "C.UTF-8"

quick_start = " -J-XX:TieredStopAtLevel=1 -J-XX:+UseSerialGC"
config.substitutions += [
    ("%coldbrew", shlex.quote(str(build / "bin/coldbrew"))),
    ("%javac", shlex.quote(str(jdk / "bin/javac")) + quick_start),
    ("%java", shlex.quote(str(jdk / "bin/java"))),
    ("%jar", shlex.quote(str(jdk / "bin/jar")) + quick_start),
    ("%build", shlex.quote(str(build))),
]
