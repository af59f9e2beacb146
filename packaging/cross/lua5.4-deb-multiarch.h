#include "lua5.1-deb-multiarch.h"
