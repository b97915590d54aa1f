#include <string.h>
#define basename __xpg_basename
