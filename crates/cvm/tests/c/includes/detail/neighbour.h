#define WHERE __FILE__

int neighbour_level = __INCLUDE_LEVEL__;
const char *neighbour_file = WHERE, *base_file = __BASE_FILE__;
