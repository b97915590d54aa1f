#include <features.h>
#include <bits/size.h>
