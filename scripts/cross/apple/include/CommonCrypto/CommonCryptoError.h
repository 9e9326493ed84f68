// What mimalloc needs of this header, which Zig does not have.
#include <stdint.h>
enum { kCCSuccess = 0 };
typedef int32_t CCStatus;
