// A crowd's roster, for the parts of Prowl that name its agents by id.
#ifndef PROWL_CROWD_MEMBERS_H
#define PROWL_CROWD_MEMBERS_H

#include "base/roster.h"
#include "prowl/crowd.h"

#endif
