/* Stands in for the Windows library of this name under Wine. It is never shipped. */
#include <windows.h>

/* This is RtlGenRandom, the older way to the same numbers. */
BOOLEAN WINAPI SystemFunction036(PVOID buffer, ULONG length);

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE buffer, SIZE_T length) {
  return SystemFunction036(buffer, (ULONG)length);
}
