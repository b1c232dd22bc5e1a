// Debian's static asmjit is compiled for executables, and reaches `stderr` in a way that a shared library cannot. The
// linker's --wrap points it at this library's own copy instead.
#include <cstdio>

extern "C" {
extern FILE* __real_stderr;
FILE* __wrap_stderr = __real_stderr;
}
