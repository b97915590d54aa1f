/* Old programs take their 64-bit byte swaps from here. */
#include <endian.h>
#include <stdint.h>
static inline uint64_t htonll(uint64_t value) { return htobe64(value); }
static inline uint64_t ntohll(uint64_t value) { return be64toh(value); }
#define htonll htonll
#define ntohll ntohll
