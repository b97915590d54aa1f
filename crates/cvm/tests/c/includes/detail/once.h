#pragma once
#include "neighbour.h"

int defined_once = 1;
