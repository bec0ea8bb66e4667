// Debian's archive of rabbitmq-c fits into a shared library only if that library has a `stderr` of its own, so the
// linker puts this copy in its place. The shared rabbitmq-c would make the module depend on the system's OpenSSL.

#include <cstdio>

extern std::FILE* const real_stderr asm("__real_stderr");
[[gnu::visibility("hidden")]] extern std::FILE* const own_stderr asm("__wrap_stderr");
std::FILE* const own_stderr = real_stderr;
