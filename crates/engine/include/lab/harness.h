/* What a lesson's harness uses to talk to the lab. The editable file may not call these. */
#include <stdbool.h>
#include <stdint.h>
