/* What a lesson's harness uses to talk to the lab. The editable file may call only lab_host and lab_fail. */
#include <stdbool.h>
#include <stdint.h>
