// What mimalloc needs of this header, which Zig does not have. The function is in libSystem.
#include <stddef.h>
#include <stdint.h>
int32_t CCRandomGenerateBytes(void *bytes, size_t count);
