#include "binding/nav/zone_decode.h"
